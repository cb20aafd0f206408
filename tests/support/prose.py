"""Seeded articles on a few things each, so that tags show which text they were made from."""

_NOUNS = """
anchor antenna apple archive asphalt bakery balcony ballot banana barley battery bicycle biscuit blanket
boiler bridge bucket budget butter cabin cable camera canal candle canyon carbon carpet castle cellar cement
chimney circuit clinic cobalt coffee comet compass copper cotton crater crystal curtain dairy desert diamond
diesel dolphin dragon eagle engine fabric factory falcon ferry fiber forest fossil furnace galaxy garden
garlic glacier granite guitar hammer harbor helmet honey hospital island jacket jungle kernel kitchen ladder
lagoon lantern laser leather lemon library lizard lobster magnet marble meadow mineral mirror motor museum
needle nickel ocean onion orchard otter oxygen oyster palace parrot pencil pepper piano pigeon pillow planet
plasma potato prairie pulley pyramid quartz rabbit radar railway reactor ribbon river robot rocket saddle
salmon satellite sensor silver spider stadium sugar sulfur tablet telescope temple tiger timber tomato
tractor trumpet tunnel turbine turtle valley valve velvet village violin volcano wagon walnut whale window
"""
_THINGS = _NOUNS.split()

_TEXT = (
    "The {0} {1} is in the {2}. It has a {3} and a {4} {5}. A {0} {1} can be with the {3}, but the {2} "
    "has no {6}. The {4} {5} is on the {6}, and the {7} is by the {0} {1}. There is a {7} in each {2}."
)


def article(random):
    things = random.sample(_THINGS, 8)
    return {"title": f"The {things[0]} {things[1]}", "text": _TEXT.format(*things)}
