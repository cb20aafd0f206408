"""Spanish."""

from swkeys.keywords.languages.european import Grammar
from swkeys.keywords.languages.romance import Romance


class Spanish(Romance):
    stemmer = "spanish"
    grammar = Grammar(
        articles="el la los las un una unos unas del de al su sus este esta estos estas en con por sobre "
        "entre",
        links="de del la",
        verb_cues="se que no ha han había habían fue fueron le les nos él ella ellos sido",
        stop_words="ayer según",
        nouns="trabajo estado estados poder valor empleo uso tiempo general país",
        vague="lunes martes miércoles jueves viernes sábado domingo enero febrero marzo abril mayo "
        "junio julio agosto septiembre octubre noviembre diciembre año años día días mes meses "
        "hora horas semana caso parte tiempo",
        never_nouns="mente aron ieron aban ó ará arán iendo",
        plurals="ones>ón ces>z eses>és ágenes>agen s> es>",
    )
