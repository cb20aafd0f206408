"""French."""

from swkeys.keywords.languages.european import Grammar
from swkeys.keywords.languages.romance import Romance


class French(Romance):
    stemmer = "french"
    elides = True
    grammar = Grammar(
        articles="le la les l' un une des du de d' au aux ce cet cette ces son sa ses leur leurs notre "
        "nos en à par sur dans avec",
        links="de du des d' l' la",
        verb_cues="il elle ils elles on nous vous je j' se s' ne n' qui a ont avait avaient été aurait "
        "auraient avoir pas lui y",
        stop_words="lorsqu' puisqu' jusqu' aujourd'hui ainsi également déjà celui celle ceux celles toute "
        "trois quatre cinq lorsque notamment cependant toutefois toujours afin près alors "
        "certains certaines premier première dernier dernière nombreux nombreuses beaucoup hier "
        "environ jamais souvent pourrait peuvent va vont",
        nouns="force mine mot nom parole pièce point sujet valeur voie essai droite dos",
        vague="lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai "
        "juin juillet août septembre octobre novembre décembre an ans année années jour jours "
        "mois heure heures semaine temps cas partie suite lieu",
        never_nouns="aient èrent eront erait amment emment iquement llement alement ivement",
        plurals="aux>al aux>ail x> s>",
    )
