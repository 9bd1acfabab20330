"""From a track table to a DataFrame: how far off is the prediction at each lead?

The track is simulated. Put your own table and camera in its place.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import ballmark
from ballmark.formats.tracks import write_track
from ballmark.synth.cameras import named_camera
from ballmark.synth.observe import observe_track
from ballmark.synth.play import rallies

table, camera = Path("out/researcher/track.csv"), named_camera("broadcast")
write_track(table, observe_track(rallies(ballmark.get_sport(), count=20), camera, fps=50))

leads = (0.1, 0.3, 0.5)
shots = pd.concat(ballmark.analyze(table, camera=camera, lead=lead).to_dataframe().assign(lead=lead) for lead in leads)
shots["miss_cm"] = 100 * np.hypot(shots.pred_x - shots.x, shots.pred_y - shots.y)

print("Simulated: from the predicted landing to the measured one, in cm")
print(shots.groupby(["lead", "stroke"]).miss_cm.agg(["count", "median"]).round())
