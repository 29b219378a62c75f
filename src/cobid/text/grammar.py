"""The little grammar that close variants need, for the seven languages that cobid knows well.

A stop word list will not do for filler words. It holds `not`, `without` and `near`, which change what is asked for.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grammar:
    """Words are separated by spaces. But for the filler, they are written without accents."""

    filler: str = ""
    """Articles, plain prepositions and possessives: a search means the same without them."""
    numbers: str = ""
    """From zero up. A dash stands for a number that is also another word, such as an article."""
    to: str = ""
    """With `origin`, the words around which order matters: `rome to paris` is not `paris to rome`."""
    origin: str = ""
    locatives: str = ""
    """The words after which a place is likely."""
    plurals: str = ""
    """`plural>singular` endings that the stemmer misses. The first that fits is used."""
    joints: tuple[str, ...] = ()
    """What may stand between the parts of a compound. Empty if the language writes them apart."""
    head_first: bool = False
    """Whether the noun comes before what describes it: `colchón barato`, where English has `cheap mattress`."""


GRAMMARS = {
    "en": Grammar(
        filler="a an the for of in on and with to s my your our",
        numbers="zero one two three four five six seven eight nine ten eleven twelve",
        locatives="in near around",
        to="to",
        origin="from",
        plurals="knives>knife wives>wife elves>elf halves>half calves>calf leaves>leaf arves>arf oaves>oaf"
        " mens>man men>man childrens>child children>child",
    ),
    "de": Grammar(
        filler="der die das den dem des ein eine einen einem einer eines für fuer in im am an auf und mit von vom zum"
        " zur mein meine meinen",
        numbers="null eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
        locatives="in bei nahe raum umkreis",
        to="nach",
        plurals="eien>ei",
        joints=("", "s", "n", "en", "es"),
    ),
    "fr": Grammar(
        filler="le la les l un une des du de d pour en dans sur et avec à au aux mon ma mes",
        numbers="zero - deux trois quatre cinq six sept huit - dix onze douze",
        locatives="a en pres",
        to="vers",
        origin="depuis",
        plurals="eaux>eau avaux>avail yaux>yau aux>al oux>ou eux>eu ees>e ee>e",
        head_first=True,
    ),
    "es": Grammar(
        filler="el la los las un una unos unas de del para en y con a al mi mis tu",
        numbers="cero - dos tres cuatro cinco seis siete ocho nueve diez once doce",
        locatives="en",
        to="a hasta",
        origin="desde",
        plurals="ces>z ce>z iones>ion eres>er",
        head_first=True,
    ),
    "pt": Grammar(
        filler="o a os as um uma de do da dos das para pra em no na nos nas e com ao meu minha",
        numbers="zero - dois tres quatro cinco seis sete oito nove dez onze doze",
        locatives="em no na",
        to="ate",
        origin="desde",
        plurals="oes>ao aes>ao ais>al eis>el ois>ol uis>ul ns>m eres>er",
        head_first=True,
    ),
    "it": Grammar(
        filler="il lo la i gli le l un uno una di d del dello della dell dei degli delle da per in nel nella su e con a"
        " al alla mio mia",
        numbers="zero - due tre quattro cinque sei sette otto nove dieci undici dodici",
        locatives="a ad in",
        to="verso",
        plurals="che>ca chi>co ghe>ga ghi>go",
        head_first=True,
    ),
    "nl": Grammar(
        filler="de het een van voor in op en met te s mijn",
        numbers="nul - twee drie vier vijf zes zeven acht negen tien elf twaalf",
        locatives="in bij regio omgeving",
        to="naar",
        origin="vanaf",
        plurals="eel>el elen>el kinderen>kind",
        joints=("", "s", "en", "e"),
    ),
}
