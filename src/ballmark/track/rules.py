"""A sport and a camera as the numbers that the search for events needs."""

import math

import numpy as np

from ballmark.camera import Camera
from ballmark.sports import Sport


def hit_heights(sport: Sport) -> tuple[float, float, float]:
    """The usual height of a hit from the waist and from overhead, and the spread about each."""
    lowest, highest = sport.play.hit_height
    return lowest + 0.28 * (highest - lowest), lowest + 0.8 * (highest - lowest), 0.17 * (highest - lowest)


def is_table(sport: Sport) -> bool:
    """Where a ball can be struck from below the surface, that surface ends at the lines."""
    return sport.play.hit_height[0] < 0


def rules_for(sport: Sport, camera: Camera) -> np.ndarray:
    """One record, in an array, for compiled code."""
    court, play = sport.court, sport.play
    apron = 2 * sport.ball.radius if is_table(sport) else math.inf
    values = {
        "half_length": court.half_length,
        "half_width": court.half_width,
        "reach_x": court.doubles_half_width + play.run_wide,
        "reach_y": court.half_length + play.run_back,
        "surface_x": court.half_width + apron,
        "surface_y": court.half_length + apron,
        "net_height": court.net_centre_height,
        "net_slope": (court.net_post_height - court.net_centre_height) / court.net_post_x,
        "net_post_x": court.net_post_x,
        "inertia": sport.ball.inertia,
        "restitution": sport.surface.restitution,
        "friction": sport.surface.friction,
        "top_speed": play.speed[1],
        "spin": play.spin,
        **dict(zip(("waist", "overhead", "height_sd"), hit_heights(sport), strict=True)),
        "shortest": play.flight_time[0],
        "longest": play.flight_time[1],
        "width": camera.image_size[0],
        "height": camera.image_size[1],
        **dict(zip(("eye_x", "eye_y", "eye_z"), camera.position, strict=True)),
    }
    return np.array([tuple(values.values())], [(name, float) for name in values])
