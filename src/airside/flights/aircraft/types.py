"""What is known of each ICAO aircraft type beyond openap's fitted fuel curves."""

import re
from typing import NamedTuple

# The types whose fuel curve openap fitted to recorded flights. Its one curve for all others is up to 60% off.
FITTED = frozenset(
    ["A318", "A319", "A320", "A321", "A332", "A333", "B737", "B738", "B739", "CRJ9", "E170", "E190", "E195", "E75L"]
)


class Scaled(NamedTuple):
    """A type that is flown as a fitted relative, with its flow multiplied."""

    relative: str
    flow_ratio: float
    landing_t: float  # its greatest landing mass


# The ratios are those of the Poll-Schumann model (pycontrails 0.64), level at FL100 and 220 kt indicated, with each
# type at 90% of its greatest landing mass. That model lacks the A19N, which takes the A20N's ratio.
SCALED = {
    "A19N": Scaled("A319", 0.78, 63.9),
    "A20N": Scaled("A320", 0.78, 66.9),
    "A21N": Scaled("A321", 0.74, 77.8),
    "A306": Scaled("A333", 0.97, 139.8),
    "A310": Scaled("A333", 0.80, 120.7),
    "A338": Scaled("A332", 0.81, 186.0),
    "A339": Scaled("A333", 0.87, 191.0),
    "A342": Scaled("A333", 1.05, 182.0),
    "A343": Scaled("A333", 1.09, 189.9),
    "A345": Scaled("A333", 1.34, 241.9),
    "A346": Scaled("A333", 1.42, 260.8),
    "A359": Scaled("A333", 0.97, 206.5),
    "A35K": Scaled("A333", 1.11, 235.5),
    "A388": Scaled("A333", 2.01, 391.3),
    "B37M": Scaled("B737", 0.84, 65.0),
    "B38M": Scaled("B738", 0.80, 68.6),
    "B39M": Scaled("B739", 0.80, 71.9),
    "B3XM": Scaled("B739", 0.83, 74.1),
    "B712": Scaled("B737", 0.83, 48.0),
    "B732": Scaled("B737", 1.15, 46.1),
    "B733": Scaled("B737", 1.03, 52.0),
    "B734": Scaled("B738", 0.98, 55.8),
    "B735": Scaled("B737", 1.01, 49.9),
    "B736": Scaled("B737", 0.91, 54.8),
    "B742": Scaled("A333", 1.97, 269.7),
    "B744": Scaled("A333", 1.79, 275.6),
    "B748": Scaled("A333", 1.77, 345.6),
    "B752": Scaled("B739", 1.26, 90.9),
    "B753": Scaled("B739", 1.42, 101.6),
    "B762": Scaled("A333", 0.84, 128.8),
    "B763": Scaled("A333", 0.88, 140.6),
    "B764": Scaled("A333", 0.97, 158.8),
    "B772": Scaled("A333", 1.17, 203.9),
    "B773": Scaled("A333", 1.33, 237.7),
    "B77L": Scaled("A333", 1.14, 223.2),
    "B77W": Scaled("A333", 1.33, 251.3),
    "B788": Scaled("A333", 0.82, 172.4),
    "B789": Scaled("A333", 0.90, 192.8),
    "B78X": Scaled("A333", 0.98, 201.8),
    "BCS1": Scaled("A319", 0.67, 52.8),
    "BCS3": Scaled("A319", 0.77, 61.0),
    "E135": Scaled("CRJ9", 0.71, 18.5),
    "E145": Scaled("CRJ9", 0.70, 19.3),
    "E290": Scaled("E190", 0.78, 49.0),
    "E295": Scaled("E195", 0.79, 54.0),
    "E75S": Scaled("E75L", 0.99, 34.1),
    "GLF5": Scaled("CRJ9", 0.92, 34.2),
    "MD82": Scaled("B738", 1.12, 59.0),
    "MD83": Scaled("B738", 1.21, 63.3),
    "RJ1H": Scaled("E190", 1.18, 40.1),
}

TURBOPROP, HELICOPTER, UNPOWERED = "turboprop", "helicopter", "unpowered or on the ground"
# Turboprops by their greatest landing mass, to about the nearest tonne.
_TURBOPROPS_T = {
    4: "BE9L C208 PC12 TBM7 TBM8 TBM9",
    6: "B350 BE20 BE30 D228 DHC6 L410 P180",
    7: "B190 JS31 JS32 SW4",
    12: "D328 E120 JS41 SF34",
    16: "AT43 AT44 DH8A DH8B",
    19: "AT45 AT46 DH8C F50",
    22: "AN24 AN26 AT72 AT73 AT75 AT76 ATP C295 MA60 SB20",
    28: "DH8D",
    59: "AN12 C130 C30J",
    120: "A400",
}
TURBOPROP_LANDING_T = {name: tonnes for tonnes, names in _TURBOPROPS_T.items() for name in names.split()}
_CLASSES = {
    "wide-body": "A124|A30B|A337|A3ST|B74[13RS]|B77[89]|BLCF|C17|C5M|DC10|IL[789]6|K35R|L101|MD11",
    "narrow-body": "B72[12]|C919|DC9[1-5]|MC23|MD8[178]|MD90|P8|T154|T204|YK42",
    "regional jet": "A148|AJ27|B46[123]|CRJ[127X]|E45X|F100|F70|J328|RJ70|RJ85|SU95",
    "business jet": (
        "ASTR|BE40|BE4W|C25[ABCM]|C50[01]|C510|C525|C55[01B]|C56[0X]|C650|C68[0A]|C700|C750|CL3[05]|CL60|E35L|E5[05]P"
        "|E545|E550|EA50|F2TH|F900|FA[125]0|FA[678]X|G150|G280|GA[5-8]C|GALX|GL[57]T|GLEX|GLF[2-6]|H25[ABC]|HA4T|HDJT"
        "|LJ[2-8][0-9]|PC24|PRM1|SF50"
    ),
    HELICOPTER: (
        "A1[01368]9|AS[356][0-5B]|B06|B105|B212|B4[0-3][0-9]|B505|BK17|EC[2-7][05]|EH10|EXPL|G2CA|H160|H47|H500|H60"
        "|MI8|NH90|R22|R44|R66|S61|S76|S92|UH1"
    ),
    UNPOWERED: "BALL|GLID|GND|GRND|PARA|SERV|TWR",
}


def aircraft_class(typecode: str) -> str | None:
    """For the types that have no model. None for any other."""
    if typecode in TURBOPROP_LANDING_T:
        return TURBOPROP
    return next((name for name, pattern in _CLASSES.items() if re.fullmatch(pattern, typecode)), None)
