"""A track as each tool would write it, with that tool's traps."""

import numpy as np

SIZE = WIDTH, HEIGHT = 1280, 720
FPS = 50
PLAYER, LYING_BALL = (600.0, 500.0), (1100.0, 300.0)


def _rows(track):
    return zip(track.frame.tolist(), track.seen.tolist(), *track.uv.T.tolist(), strict=True)


def _save(path, lines):
    path.write_text("\n".join(lines) + "\n")
    return path


def own_without_times(folder, track):
    return _save(folder / "a.csv", ["frame,u,v", *(f"{n},{u},{v}" for n, seen, u, v in _rows(track) if seen)])


def own_without_frames(folder, track):
    return _save(folder / "a.csv", ["t,u,v", *(f"{n / FPS},{u},{v}" for n, seen, u, v in _rows(track) if seen)])


def tracknet_labels(folder, track):
    absent = ("0,,,", "3,400,400,0")
    rows = (f"{n:04}.jpg," + (f"{1 + n % 2},{u},{v},1.0" if seen else absent[n % 2]) for n, seen, u, v in _rows(track))
    return _save(folder / "Label.csv", ["file name,visibility,x-coordinate,y-coordinate,status", *rows])


def tracknet_v2(folder, track, group=1):
    rows = (f"{n // group}," + (f"1,{u},{v}" if seen else "0,0,0") for n, seen, u, v in _rows(track))
    return _save(folder / "a.csv", ["Frame,Visibility,X,Y", *rows])


def tracknet_v4(folder, track):
    return tracknet_v2(folder, track, group=3)


def tracknet_shares(folder, track):
    rows = (f"{n},1,{u / WIDTH},{v / HEIGHT}" if seen else f"{n},0,-1,-1" for n, seen, u, v in _rows(track))
    return _save(folder / "a.csv", ["Frame,Ball,x,y", *rows])


def yolo(folder, track):
    labels = folder / "predict" / "labels"
    labels.mkdir(parents=True)
    (labels / "classes.txt").write_text("player\nball\n")
    for n, seen, u, v in _rows(track):
        things = [(0, *PLAYER, 90, 0.9), (1, *LYING_BALL, 8, 0.95)] + [(1, u, v, 8, 0.5)] * seen
        lines = [f"{kind} {x / WIDTH} {y / HEIGHT} {s / WIDTH} {s / HEIGHT} {sure}" for kind, x, y, s, sure in things]
        if seen or n % 3:
            _save(labels / f"match_2_{n + 1}.txt", lines if seen or n % 3 == 1 else [])
    return labels.parent


def mot(folder, track):
    balls = [f"{n + 1},{2 + n // 40},{u - 5},{v - 4},10,8,0.8,-1,-1,-1" for n, seen, u, v in _rows(track) if seen]
    player = [f"{n + 1},1,{PLAYER[0] + 3 * n % 200},{PLAYER[1]},40,110,0.9,-1,-1,-1" for n in track.frame]
    return _save(folder / "a.txt", player + balls)


def _cvat(folder, body):
    meta = f"<meta><task><original_size><width>{WIDTH}</width><height>{HEIGHT}</height></original_size></task></meta>"
    head = '<?xml version="1.0" encoding="utf-8"?>'
    return _save(folder / "a.xml", [head, f"<annotations><version>1.1</version>{meta}", *body, "</annotations>"])


def cvat_boxes(folder, track):
    shapes = [
        f'<box frame="{n}" outside="{int(not seen)}" xtl="{x - 4}" ytl="{y - 3}" xbr="{x + 4}" ybr="{y + 3}"/>'
        for n, seen, u, v in _rows(track)
        for x, y in [np.nan_to_num([u, v], nan=300)]
    ]
    other = '<track id="1" label="ball boy"><points frame="3" outside="0" points="9,9"/></track>'
    return _cvat(folder, [other, '<track id="0" label="Tennis ball">', *shapes, "</track>"])


def cvat_images(folder, track):
    images = (
        f'<image id="{n}" width="{WIDTH}" height="{HEIGHT}">'
        + f'<points label="b" points="{u},{v}"/>' * seen
        + "</image>"
        for n, seen, u, v in _rows(track)
    )
    return _cvat(folder, images)


def deeplabcut(folder, track, individuals=()):
    head = ["scorer" + ",DLC_resnet50" * 6, *individuals, "bodyparts" + ",wrist" * 3 + ",ball" * 3]
    absent = (",,", "200,200,0.02")
    rows = (f"{n},50,60,0.99," + (f"{u},{v},0.97" if seen else absent[n % 2]) for n, seen, u, v in _rows(track))
    return _save(folder / "a.csv", [*head, "coords" + ",x,y,likelihood" * 2, *rows])


def deeplabcut_multi(folder, track):
    return deeplabcut(folder, track, ["individuals" + ",player1" * 3 + ",single" * 3])


def kinovea(folder, track, per_frame=1 / FPS):
    rows = (
        f'"{n * per_frame:g}",' + (f'"{u - WIDTH / 2}","{HEIGHT / 2 - v}"' if seen else ",")
        for n, seen, u, v in _rows(track)
    )
    return _save(folder / "a.csv", ['"Time","Trajectory 1/0/X","Trajectory 1/0/Y"', *rows])


def kinovea_frames(folder, track):
    return kinovea(folder, track, 1)


def kinovea_milliseconds_in_french(folder, track):
    path = kinovea(folder, track, 1000 / FPS)
    return _save(path, [path.read_text().replace(",", ";").replace(".", ",")])


WRITERS = [
    own_without_times,
    own_without_frames,
    tracknet_labels,
    tracknet_v2,
    tracknet_v4,
    tracknet_shares,
    yolo,
    mot,
    cvat_boxes,
    cvat_images,
    deeplabcut,
    deeplabcut_multi,
    kinovea,
    kinovea_frames,
    kinovea_milliseconds_in_french,
]
