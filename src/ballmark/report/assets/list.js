// The table of shots, a page at a time.

const [PAGE, PRINTED] = [10, 200];
const columns = [...document.querySelectorAll("#list th")].map((heading) => heading.dataset.column);

function drawList(rows, chosen, first, count = PAGE) {
  const page = rows.slice(first, first + count).map((row) => {
    const { facts, call } = data.shots[row];
    const tr = Object.assign(html("tr"), { className: call, tabIndex: 0 });
    tr.dataset.row = row;
    tr.setAttribute("aria-current", row === chosen);
    tr.append(...columns.map((name) => html("td", facts[name])));
    return tr;
  });
  $("#list tbody").replaceChildren(...page);
  $("#list .heading").hidden = rows.length <= count;
  $("#list output").textContent = `${first + 1}–${first + page.length} of ${rows.length.toLocaleString("en")}`;
  $("#earlier").disabled = first === 0;
  $("#later").disabled = first + count >= rows.length;
}
