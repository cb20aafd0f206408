"""English words that play a special part in phrases. Nouns are listed in the singular."""

# These can be part of a tag ("case study", "black friday"), but are never one alone.
VAGUE_NOUNS = """
monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow tonight
january february march april june july august september october november december
jan feb mar apr jun jul aug sep sept oct nov dec utc gmt est pm
year month week day hour minute time moment period percent cent million billion thousand hundred dozen
paper article section chapter figure table page appendix abstract introduction conclusion reference author
proceeding volume edition result approach method example case fact thing part kind type sort lot bit
number amount order term point issue question answer reason purpose respect addition matter detail aspect
people person man place end side use need name right course change cause mean self inner sub novel
work study problem set form level statement report source spokesman spokesperson spokeswoman official
announcement couple start evening morning night afternoon photo stuff mine
product item pack pair piece bunch plenty
de da del der van von la le bin ben el ii iii iv vi vii viii ix
theorem lemma proof corollary proposition definition equation note
"""

# Alone, these say little about any document, so they rank low unless the text insists on them.
GENERAL_NOUNS = """
ability absence account action activity advance advantage advice agenda aim alternative anybody
application area argument assumption attempt attention authority availability background basic basis bedroom
beginning behalf behavior behaviour benefit birthday bonus bottom box call capability capacity
care category century challenge chance characteristic choice circumstance claim colleague combination comment
comparison complaint component concept concern condition consequence consideration content context
contribution convenience count country creation current dad daughter deal decade decision default
degree description desire development device difference difficulty direction disadvantage disappointment
discussion doubt downside drawback ease edit effect effort element episode event everybody evidence excuse
expectation experience explanation extent extra factor family fan father favorite favourite feature feedback
feeling field finding focus folk friend front fun function functionality future gain generation
goal goody granddaughter grandson group guess guy half hand hassle head help highlight home hope house
household hubby husband idea impact implication importance impression improvement incident increase individual
info information input insight instance instruction intention interest job joy kid knowledge lack leader
length lesson life limit limitation line link list location look loss love luck majority manner mark meaning
measure member mention middle mind mistake mom mother move nature object observation
occasion office opinion opportunity option outcome output overview parent participant
past percentage perspective phase plan pleasure plus portion position possibility post potential
practice presence preview principle priority pro procedure process program progress project property
proposal purchase quality quantity range rate reader reality recommendation record regard region relation
relationship remark reply request requirement research resource response rest review role room round rule
sake sample scale scenario scope season sense series session setting share shape sign sister situation size
solution son space stage standard state status step story strategy structure style subject success suggestion
summary support surprise system task team technique test text thank thanks theory thought tip ton tool top
topic total touch trick trouble try understanding unit update usage user value variant variation variety
version view visit wait way weekend wife wish wonder word world worth
adviser advisor analyst expert owner player researcher resident scientist staff
adult baby boy child girl lady woman gift date holiday
black blue brown gold gray green grey navy orange pink purple red silver white yellow
cm foot inch kg lb meter metre mm oz
agency assistance association collection commitment company conference confidence cost creature
damage discovery entry environment error failure female file format handling history human industry
initiative male meeting message mission money operation organisation organization package partner
phenomenon producer production profile scheme sector selection surface talk threat volunteer
add assist buy buying con connect copy crap create drop enter find fix implement leave load loading low
manage missing opening pic play provide return rise show
"""

# Praise, blame and sales talk, which tell no term from another. With a capital they can start a name.
OPINIONS = """
adorable amazing annoying attractive awesome awful beautiful bestselling brilliant charming cheap chic classy
comfortable comfy compatible convenient cool cute decent delicious delightful disappointing durable easy
elegant excellent exciting exquisite extra fabulous fancy fantastic fashionable favorite favourite fine funny
glad gorgeous great handy happy helpful high-quality horrible huge ideal impressive incredible lovely
multifunctional neat newest nice outstanding pleasant popular practical premium pretty proper quick
ridiculous sexy sleek stunning stupid sturdy stylish suitable super superb tasty terrible terrific trendy
unique useless versatile creative cozy minimalist weird wonderful worst
um uh hmm yeah yep nope lol btw fyi asap pls plz thx gonna wanna gotta whats dont doesnt didnt isnt im ive
"""

# After a number, or joined to one, these make a quantity: "22 inch", "20pcs", "3-year-old".
UNITS = """
pc pcs piece pack pair set roll sheet count ct pk dozen bag box bottle
mm cm m km in inch inches ft foot feet yard yd mile mph kph sq mg g gram kg lb lbs oz ounce pound ton
ml l liter litre gal gallon qt quart cup tbsp tsp tablespoon teaspoon degree
ms s sec second min mins minute h hr hrs hour day week month yr year old am pm st nd rd th
kb mb gb tb kib mib gib byte hz khz mhz ghz v volt w watt kw mah rpm px x percent usd eur dollar star
"""

# A letter or number after one of these names a kind: "vitamin D", "type 2 diabetes".
TAKE_LABELS = "vitamin hepatitis influenza type omega generation series cyclin apolipoprotein usb"

# A capital letter before one of these names a kind: "T cell", "X chromosome".
FOLLOW_LETTERS = "cell lymphocyte chromosome vitamin ray shirt protein neck"

# With a name in the possessive, these make one term: "Parkinson's disease", "Moore's law".
EPONYM_NOUNS = """
disease syndrome palsy lymphoma sarcoma disorder law theorem lemma rule principle paradox algorithm method
equation formula inequality conjecture constant criterion razor test day eve
"""

# Two words that make one term with "and" between them. Plurals are listed in the singular.
FIXED_PAIRS = """
drag_drop cut_paste copy_paste find_replace search_replace plug_play point_shoot point_click pan_zoom
foot_mouth search_rescue research_development supply_demand health_safety profit_loss merger_acquisition
term_condition shipping_handling bed_breakfast art_craft rock_roll rhythm_blue track_field law_order
hide_seek hit_run cap_trade mac_cheese macaroni_cheese fish_chip sweet_sour half_half
black_white trial_error wear_tear divide_conquer branch_bound meet_greet
"""

# Stop words and opinions that start terms of the dictionary: "help desk", "first aid", "quick fix".
STOP_MODIFIERS = """
help best first second third new old last least near little one two quick fine happy popular creative down
"""

# With a number, these point into their own text and name nothing: "Algorithm 2".
POINTERS = """
algorithm experiment exercise hypothesis listing slide exhibit annex clause paragraph footnote row column
assumption condition scenario participant patient
"""

# With a number of three digits or four, these name a law or a form: "Section 230", "Form 1099".
NUMBERED_DOCUMENTS = "section article proposition form rule resolution"

# The number after one of these is someone's own, or an amount.
IDENTIFIERS = """
id pin otp cvv cvc ssn iban acct visa mastercard amex po sku ref inv tel fax ext zip apt suite pid uid
mrn acc dob ein vat rma txn usd eur gbp aud cad chf jpy inr
"""

# These can't start a noun phrase, so a possessive before one owns nothing: "Macy's said".
AFTER_NAMES = ". , ; ! ? ) is was has had have will would can could did does said says too"

PREPOSITIONS = "at in on to for from with of by near after before as"
NAME_PARTICLES = "bin ben van von de da del der al el"
ROMAN_NUMERALS = "i ii iii iv v vi vii"

# At the start of a title these mostly give an order, as the titles of tickets do: "Upgrade Netty to 4.1".
ORDERS = """
add allow avoid backport bump clarify deprecate disable enable ensure exclude expose fix implement
improve introduce migrate optimise optimize reduce refactor remove rename replace revert simplify update
upgrade validate
"""
