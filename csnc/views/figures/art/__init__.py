"""Pictures of ART for a lecture. Each is drawn on one axes, so that it can go into a figure of the user's."""

ART_VIEWS = ("prototypes", "layers", "search", "vigilance")
