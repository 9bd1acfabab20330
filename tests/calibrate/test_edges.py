import cv2
import numpy as np
import pytest

from ballmark.calibrate.edges import crossing, straight_edges


@pytest.mark.parametrize("thickness", [1, 5, 14])
def test_the_two_sides_of_a_stripe_become_one_line(thickness):
    image = np.full((400, 600), 80, np.uint8)
    image[:, 540:] = 160
    cv2.line(image, (40, 300), (500, 300), 230, thickness)
    cv2.line(image, (100, 380), (300, 60), 230, thickness, cv2.LINE_AA)
    edges = straight_edges(image)
    assert len(edges) == 2
    assert crossing(*edges) == pytest.approx([150, 300], abs=0.7)


def test_a_blank_picture_has_none():
    assert straight_edges(np.zeros((50, 80, 3), np.uint8)).shape == (0, 2, 2)
