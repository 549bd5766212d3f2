from tablelog_dare.game import Dare


class DareVersion1(Dare):
    version, heart_factor = 1, 1
