"""Portuguese."""

from swkeys.keywords.languages.european import Grammar
from swkeys.keywords.languages.romance import Romance


class Portuguese(Romance):
    stemmer = "portuguese"
    grammar = Grammar(
        articles="o a os as um uma uns umas do da dos das de no na nos nas ao aos à às seu sua seus suas "
        "em com por pelo pela sobre",
        links="de do da dos das",
        verb_cues="se que não foi foram tem têm ele ela eles elas sido vai vão",
        stop_words="ontem ainda assim todo toda todas outros outra outras três vai vão pois sido sendo podem",
        nouns="trabalho estado povo valor tempo caminho corrente direita nome verdade",
        vague="segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo janeiro "
        "fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro ano "
        "anos dia dias mês meses semana caso tempo",
        never_nouns="mente aram eram iram avam ou ará",
        plurals="ões>ão ães>ão ais>al éis>el eis>el óis>ol is>il ns>m eses>ês s> es>",
    )
