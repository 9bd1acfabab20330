"""Everything inside is SI. Multiply by these for what people read, divide for what they type."""

import math

KMH_PER_MS = 3.6
DEGREES_PER_RAD = 180 / math.pi
RPM_PER_RAD_S = 30 / math.pi
