"""Picture to `Camera`: `find` with no clicks, `points` from clicked ones, `follow` through a video."""
