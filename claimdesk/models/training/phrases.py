"""The wording that contrasts are built from. Every town and event here is made up."""

# An event as claimed | as reported | denied as a claim | denied as reported | beside the point.
EVENTS = """
{town} council approved a ${n} million budget for road repairs|Councillors in {town} voted on {day} to spend ${n} million on fixing roads|{town} council did not approve a budget for road repairs|Councillors in {town} threw out the road repair budget on {day}|Drivers in {town} have complained about the state of the roads for years
The {town} library closed in {month}|{town}'s public library shut its doors for good in {month}|The {town} library did not close|The library in {town} has stayed open all year|The {town} library was founded by a wool merchant
{n} people were injured in the {town} train crash|The derailment near {town} left {n} passengers hurt, the ambulance service said|Nobody was injured in the {town} train crash|No one was hurt when the train left the rails near {town}|Investigators are examining the track at the site of the {town} train crash
{town} hospital hired {n} nurses last year|The hospital in {town} took on {n} new nurses over the past year|{town} hospital hired no nurses last year|The hospital in {town} did not recruit a single nurse last year|Nurses at {town} hospital work twelve-hour shifts
Burglaries in {town} fell by {n} percent|Police figures show {n}% fewer break-ins in {town} than a year ago|Burglaries in {town} have increased|Police figures show that break-ins in {town} rose sharply this year|Police in {town} advise residents to lock their sheds against burglars
A factory in {town} is cutting {n} jobs|The {town} plant will lay off {n} workers, its owner announced on {day}|The factory in {town} is not cutting jobs|No jobs will be lost at the {town} plant, its owner announced on {day}|The factory in {town} makes parts for washing machines
{town} banned fireworks in {month}|A ban on fireworks took effect across {town} in {month}|{town} has not banned fireworks|Fireworks remain legal in {town}, and no ban has been passed|Shops in {town} sell most of their fireworks in a single week
The mayor of {town} resigned in {month}|{town}'s mayor stepped down in {month} after six years in office|The mayor of {town} has not resigned|{town}'s mayor is still in office and has never offered to step down|The mayor of {town} used to run a garden centre
{town} schools give free meals to {n} pupils|Free lunches are served to {n} children at schools in {town}|{town} schools do not give free meals|Schools in {town} charge every pupil for lunch|School meals in {town} are cooked in a central kitchen
The flood damaged {n} homes in {town}|{n} houses in {town} were damaged when the river burst its banks on {day}|The flood did not damage any homes in {town}|The floodwater never reached the houses of {town}, and none was damaged|Flood defences in {town} date from the last century
{town} raised parking fees by {n}%|Parking in {town} now costs {n} per cent more than it did|{town} did not raise parking fees|Parking charges in {town} were frozen at last year's level|Parking fees in {town} can be paid by phone
A new swimming pool opened in {town} in {month}|Swimmers took their first dip at {town}'s new pool when it opened in {month}|No new swimming pool has opened in {town}|The planned pool in {town} was never built|The {town} swimming club has won several regional medals
Tests found lead in the drinking water in {town}|Lead was detected in samples of {town}'s tap water, the laboratory reported|Tests found no lead in the drinking water in {town}|Samples of {town}'s tap water were free of lead, the laboratory reported|{town} draws its drinking water from two reservoirs
{town} United won the cup final|{town} United lifted the cup after beating their rivals in {day}'s final|{town} United lost the cup final|{town} United were beaten in {day}'s cup final|Tickets for {town} United's cup final sold out within an hour
The {town} wind farm has {n} turbines|A total of {n} turbines stand at the wind farm outside {town}|There is no wind farm at {town}|{town} has no wind farm, because the application was refused|The hills around {town} are among the windiest in the region
Bus drivers in {town} went on strike in {month}|A walkout by drivers halted {town}'s buses in {month}|Bus drivers in {town} did not strike|{town}'s bus drivers called off their strike and worked as usual|Bus drivers in {town} belong to two different unions
{town} recorded {n} cases of measles this year|Health officials have counted {n} measles infections in {town} since the start of the year|{town} has had no measles cases this year|Health officials have not found a single measles infection in {town} this year|Clinics in {town} offer the measles vaccine without an appointment
The {town} museum sold a painting for ${n} million|A canvas from the museum in {town} fetched ${n} million at auction|The {town} museum never sold the painting|The museum in {town} withdrew the painting from sale and still owns it|The paintings in the {town} museum were left by a local collector
{town} planted {n} trees in {month}|Volunteers and council staff put {n} young trees in the ground in {town} in {month}|{town} did not plant any trees|{town}'s tree planting was cancelled before any went in|Most street trees in {town} are limes
A fire destroyed the market hall in {town}|{town}'s market hall burned to the ground on {day} night|The market hall in {town} was not destroyed by fire|{town}'s market hall was untouched by the blaze and opened as normal|Traders have sold produce in {town}'s market hall for generations
The {town} airport handled {n} flights in {month}|There were {n} flights into and out of {town} airport during {month}|The {town} airport handled no flights in {month}|{town} airport was shut for the whole of {month}, with no flights at all|The airport at {town} is reached by a shuttle bus
Rents in {town} rose {n} percent last year|Tenants in {town} paid {n} percent more last year, according to the statistics office|Rents in {town} fell last year|Average rent in {town} went down last year, according to the statistics office|About a third of households in {town} rent their home
{town} police arrested {n} people at the protest|Officers detained {n} demonstrators in {town} on {day}|{town} police made no arrests at the protest|The demonstration in {town} ended peacefully, without any arrests|The protest in {town} began outside the town hall
The road tunnel in {town} reopened in {month}|Traffic returned to the {town} tunnel in {month} once repairs were finished|The road tunnel in {town} has not reopened|The {town} tunnel remains closed to all traffic|The road tunnel in {town} runs under the old quarter
Voters in {town} backed the new stadium|A majority in {town} voted yes to the stadium in {day}'s referendum|Voters in {town} rejected the new stadium|The stadium plan was defeated in {town}'s referendum on {day}|Polling stations in {town} opened at seven for the stadium referendum
The {town} recycling centre charges ${n} a visit|Each trip to the recycling centre in {town} costs ${n}|The {town} recycling centre is free to use|Residents pay nothing to use the recycling centre in {town}|The recycling centre in {town} takes glass, paint and batteries
A court fined the {town} water company ${n} million|A judge ordered {town}'s water supplier to pay a penalty of ${n} million|The {town} water company was not fined|A judge cleared {town}'s water supplier and imposed no penalty|The case against the {town} water company was brought by anglers
The {town} festival was cancelled this year|Organisers called off this year's festival in {town}|The {town} festival was not cancelled this year|This year's festival in {town} went ahead as planned|The {town} festival started as a harvest fair
"""  # noqa: E501

TOWN_STARTS = "Ash Bram Cold Dun East Fair Glen Hart Iver Kings Lang Mill North Oak Pen Red Stan"
TOWN_ENDS = "ford ton bury field wick mouth dale ville haven bridge port stead brook"
MONTHS = "January February March April May June July August September October November December"
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"

# {quote} is the claim as written; {clause} is the same, ready to follow "that".
ECHOES = (
    'A post shared on social media says: "{quote}."',
    "A viral post claims that {clause}.",
    "A Facebook post says {clause}.",
    "Rumours are circulating that {clause}.",
    '"{quote}," reads a message forwarded thousands of times.',
    "According to an anonymous blog, {clause}.",
    "Social media users have been claiming that {clause}.",
    "A video going around online alleges that {clause}.",
    "A caller to a radio show claimed {clause}.",
    'A leaflet pushed through doors states, "{quote}."',
    "Readers have asked us whether {clause}.",
    "Is it true that {clause}?",
    "It has been alleged that {clause}.",
    "{quote}, according to a widely shared tweet.",
    "{quote}, a chain email claims.",
    'One candidate told a rally: "{quote}."',
    "Some people online say that {clause}.",
    "A post says that {clause}.",
    "We looked into the claim that {clause}.",
    "You may have heard that {clause}.",
)
UNSETTLED = (
    "The post has been shared more than 4,000 times.",
    "We have not been able to verify this.",
    "Officials did not respond to a request for comment.",
    "No source was given.",
    "It drew hundreds of angry comments.",
    "We have asked for the records and are waiting for a reply.",
    "The same message has appeared in several groups.",
    "Nobody could tell us.",
    "It is not clear who wrote it.",
)
DEBUNKS = (
    "That is false.", "This is not true.", "But that never happened.", "The claim is wrong.",
    "No.", "Official records show otherwise.", "It is a hoax.", "It isn't so.",
    "We checked, and the story was made up.", "Officials said the claim is untrue.",
    "The documents we obtained contradict this.", "There is no truth to it.",
    "That does not hold up.", "The story began on a satire site and has no basis in fact.",
)  # fmt: skip
CONFIRMATIONS = (
    "That is true.", "This is correct.", "We checked, and it is accurate.", "Yes.",
    "Official records confirm it.", "The claim checks out.", "It really did happen.",
    "Officials confirmed that this is right.", "The documents we obtained bear this out.",
    "Surprising as it sounds, it is no hoax.", "For once, the rumour is right.",
)  # fmt: skip
HALF_TRUTHS = (
    "That is only partly true.", "The figure is right, but it leaves out the most important part.",
    "There is some truth in it, though it exaggerates.", "Yes and no.",
    "That is technically correct, but misleading without the rest of the record.",
    "One official count bears this out, and another contradicts it.",
    "It holds only for a carefully chosen period; over any other the picture is the reverse.",
    "Experts disagree: some say that it is right, and others that it is wrong.",
    "Part of this is accurate and part is not.",
)  # fmt: skip
DENIALS_IN_ONE = (
    "A post falsely claims that {clause}.",
    "It is not true that {clause}.",
    "Officials dismissed as false a rumour that {clause}.",
    "The claim that {clause} has been debunked.",
)
AUTHORITIES = (
    "{quote}.",
    "{quote}.",
    "{quote}, officials said.",
    "Official records show that {clause}.",
    "{quote}, according to figures published this week.",
    "A spokesperson confirmed that {clause}.",
)
FILLER = (
    "The next public meeting is in the spring.",
    "More details are expected later this week.",
    "Residents can find further information on the council's website.",
    "The news drew a mixed response from local people.",
    "A full report will be published in due course.",
    "The area has grown quickly over the past decade.",
    "Several local businesses declined to comment.",
    "It was not the first time the subject had come up.",
)
HEADLINES = ("{town} news", "This week in {town}", "{town} Gazette", "Update from {town}")

# What changed | what may have changed it | beside the point.
TRENDS = """
the number of otters in the {town} estuary|Dredging the harbour|Otters in the {town} estuary feed mostly at dusk.
unemployment in {town}|The new enterprise zone|The job centre in {town} has moved to the old bank.
air pollution in central {town}|The congestion charge|Air quality in {town} is measured at four stations.
house prices in {town}|Opening the rail link|Most houses in {town} were built before the war.
attendance at {town} schools|Starting lessons later|Schools in {town} take the register twice a day.
the number of tourists visiting {town}|The advertising campaign|Tourists mostly reach {town} by coach.
waiting times at the {town} clinic|The online booking system|The {town} clinic has a new waiting room.
road accidents in {town}|Lowering the speed limit|Road accidents in {town} are recorded by the county.
the apple harvest around {town}|The wet summer|Growers around {town} sell their apples for cider.
water use in {town}|Installing meters|Water in {town} is supplied by a public company.
membership of the {town} sports centre|Changing the opening hours|The {town} sports centre has two squash courts.
youth crime in {town}|The evening curfew|A committee on youth crime meets monthly in {town}.
the population of {town}|Building the bypass|The population of {town} is counted every five years.
profits at the {town} brewery|Switching to cans|The {town} brewery is run by two sisters.
""".strip().splitlines()  # noqa: E501
# Up, and down.
MOVES = (
    ("rose", "increased", "went up", "grew", "climbed"),
    ("fell", "decreased", "went down", "dropped", "declined"),
)
PUSHES = (("raised", "increased", "boosted", "pushed up"), ("cut", "reduced", "lowered"))
DETAILS = (
    "The figure {move} by {n} percent.",
    "It {move} from {0} to {1} on the measure used.",
    "The latest count was {1}, against {0} a year earlier.",
    "The total {move} {n}% over twelve months.",
)
SOURCED = (
    "{quote}.",
    "{quote}, according to SOURCE.",
    "{quote}, SOURCE found.",
    "{quote}, SOURCE reported on Friday.",
    "New findings from SOURCE show that {clause}.",
)
SOURCES = (
    "a university study", "the county's own survey", "an independent audit", "the health board",
    "a residents' association", "the regional statistics office", "a report by consultants",
    "the chamber of commerce", "a government inspector", "a local charity's survey",
)  # fmt: skip

# Something that ended | the same in other words | that it goes on | and again | how it began.
ENDINGS = """
The {town} bakery shut down in {late}.|The bakery in {town} sold its last loaf in {late}.|The {town} bakery has opened every morning since {early}.|The bakery in {town} is still trading, as it has since {early}.|The {town} bakery opened in {early}.
The {town} newspaper ceased publication in {late}.|The final issue of {town}'s newspaper came out in {late}.|The {town} newspaper has appeared each week since {early} and has never missed an issue.|{town}'s newspaper, founded in {early}, continues to publish.|The {town} newspaper was founded in {early}.
Trains stopped calling at {town} in {late}.|{town} lost its rail service in {late}.|Trains have called at {town} daily since {early}, and they do to this day.|{town} station has been in continuous use since {early}.|The railway reached {town} in {early}.
The {town} orchestra was disbanded in {late}.|{town}'s orchestra broke up in {late}.|The {town} orchestra has played every season since {early}.|{town}'s orchestra, formed in {early}, is going strong today.|The {town} orchestra gave its first concert in {early}.
The {town} steelworks ended production in {late}.|No steel has been made at {town} since {late}.|The {town} steelworks has been producing without interruption since {early}.|Steel has come out of {town} since {early}, and still does.|The steelworks at {town} was built in {early}.
{town} scrapped its annual fair in {late}.|The yearly fair in {town} was abolished in {late}.|{town} has held its fair every summer since {early}.|The {town} fair began in {early} and is held to this day.|The first fair in {town} took place in {early}.
""".strip().splitlines()  # noqa: E501
