"""What the platforms call their columns and values. To read a new download, add its names here."""

from dataclasses import dataclass
from typing import Literal

# Role -> headers, the most trusted first. Case, accents, spaces and punctuation do not count.
ROLES = {
    "query": """Customer Search Term | Search term | Search query | search_term_view.search_term | Query | Top queries
        | campaign_search_term_view.search_term | Organic Google Search query | Search terms | Search term text
        | Queries | Search queries | Query text | Suchbegriff | Suchbegriff eines Kunden | Suchanfrage
        | Häufigste Suchanfragen | Terme de recherche | Termes de recherche | Terme de recherche client | Requête
        | Requêtes les plus fréquentes | Término de búsqueda | Términos de búsqueda | Término de búsqueda de cliente
        | Consulta | Consultas principales | Termo de pesquisa | Termos de pesquisa | Principais consultas
        | Top consultas | Termine di ricerca | Query principali | Zoekterm | Populairste zoekopdrachten
        | Najpopularniejsze zapytania | 検索語句 | 検索クエリ | 上位のクエリ | クエリ | カスタマーの検索キーワード
        | 客户搜索词 | searchTerm.value | dynamic_search_ads_search_term_view.search_term
        | smart_campaign_search_term_view.search_term | Termo de pesquisa do cliente | Término de búsqueda del cliente
        | Termine di ricerca del cliente | Поисковый запрос | Wyszukiwane hasło | Arama terimi | Sökterm | 搜索字词
        | 검색어""",
    "keyword": """Keyword | Keyword Text | Search keyword | ad_group_criterion.keyword.text | segments.keyword.info.text
        | Keywords | Targeting | Keyword (by relevance) | Suchkeyword | Schlüsselwort | Ausrichtung | Mot clé
        | Mots clés | Mot clé pour le Réseau de Recherche | Ciblage | Palabra clave | Palabra clave de búsqueda
        | Palavra-chave | Palavra-chave de pesquisa | Parola chiave | Zoekwoord | キーワード | 検索キーワード
        | ターゲティング | 投放 | 关键词 | Target value | Keyword or Product Targeting | Segmentação
        | Valor da segmentação | Segmentación | Ключевое слово | Słowo kluczowe | Anahtar kelime | Sökord | 关键字
        | 키워드""",
    "negative": """campaign_criterion.keyword.text | shared_criterion.keyword.text | Negative keyword
        | Negative keywords | Negative keyword text | Negative | Negatives | Is negative | ad_group_criterion.negative
        | Auszuschließendes Keyword | Ausschließendes Keyword | Mot clé à exclure | Palabra clave negativa
        | Palavra-chave negativa | Parola chiave esclusa | Uitsluitingszoekwoord | 除外キーワード | Минус-слово""",
    "advertiser": """Advertiser | Advertiser name | Account name | customer.descriptive_name | Account | Kontoname
        | Konto | Nom du compte | Compte | Nombre de la cuenta | Cuenta | Nome da conta | Conta | アカウント名
        | Advertiser account name | Nome da conta do anunciante""",
    "advertiser_id": """Advertiser ID | Customer ID | Account ID | Account | Account number | Kundennummer
        | Advertiser account ID | ID da conta do anunciante""",
    "campaign": """Campaign Name (Informational only) | Campaign | Campaign name
        | Kampagnenname (Nur zu Informationszwecken) | Kampagne | Kampagnenname | Campagne | Nom de la campagne
        | Campaña | Nombre de la campaña | Campanha | Nome da campanha | Campagna | キャンペーン | キャンペーン名
        | 广告活动名称 | Nome della campagna | Кампания | Kampania | Kampanya | Kampanj | 广告系列 | 캠페인""",
    "campaign_id": """Campaign ID | Kampagnen-ID | ID de la campagne | ID de la campaña | ID de campaña | ID da campanha
        | キャンペーン ID | Identificador da campanha | Identificador de la campaña""",
    "ad_group": """Ad Group Name (Informational only) | Ad group | Ad group name
        | Name der Anzeigengruppe (Nur zu Informationszwecken) | Anzeigengruppenname (Nur zu Informationszwecken)
        | Anzeigengruppe | Anzeigengruppenname | Name der Anzeigengruppe | Groupe d'annonces | Nom du groupe d'annonces
        | Grupo de anuncios | Nombre del grupo de anuncios | Gruppo di annunci | Advertentiegroep | 広告グループ
        | 広告グループ名 | 广告组名称 | Nome do grupo de anúncios | Nome del gruppo di annunci | Группа объявлений
        | Grupa reklam | Reklam grubu | Annonsgrupp | 广告组 | 광고그룹""",
    "ad_group_id": """Ad group ID | Anzeigengruppen-ID | ID du groupe d'annonces | ID del grupo de anuncios
        | ID do grupo de anúncios | 広告グループ ID | Identificador do grupo de anúncios
        | Identificador del grupo de anuncios""",
    "entity": "Entity | Record Type | Row Type | Type | Keyword or list | Keyword oder Liste | Entität",
    "keyword_match_type": """Keyword match type | Search keyword match type | Bid match type
        | ad_group_criterion.keyword.match_type | segments.keyword.info.match_type
        | campaign_criterion.keyword.match_type | shared_criterion.keyword.match_type""",
    "match_type": """Criterion Type | Match type | Search terms match type | segments.search_term_match_type
        | Delivered match type | Keyword type | Keyword-Option | Übereinstimmungstyp | Type de correspondance
        | Tipo de concordancia | Concordancia | Tipo de corresp. | Tipo de correspondência | Tipo di corrispondenza
        | Zoektype | マッチタイプ | 匹配类型 | Target match type | matchType.value | Targeting match type
        | Tipo de correspondência de segmentação | Tipo de coincidencia | Тип соответствия | Typ dopasowania
        | Eşleme türü | Matchningstyp | Tipo de correspondência de segmentação Targeting match type | Type""",
    "second_match_type": "Match type | Keyword type",  # beside a Criterion Type that says only "Negative"
    "added": """Added/Excluded | search_term_view.status | Hinzugefügt/Ausgeschlossen | Ajouté/Exclu | Ajoutés/Exclus
        | Ajoutée/Exclue | Añadido/Excluido | Añadida/Excluida | Agregado/Excluido | Adicionada/excluída
        | Adicionado/excluído | Aggiunto/Escluso | Aggiunta/Esclusa | Aggiunti/Esclusi | Aggiunte/Escluse
        | Toegevoegd/uitgesloten | 追加済み/除外済み | segments.search_term_targeting_status | Добавленные/Исключенные
        | Добавлено/исключено | Dodane/wykluczone | Eklenen/Hariç tutulan""",
    "status": """Keyword status | Search keyword status | Criterion status | Target status | Ad keyword status
        | Статус ключевого слова | ad_group_criterion.status | campaign_criterion.status | État du mot clé
        | Estado de la palabra clave | Estado de palabras clave | Status da palavra-chave | キーワードのステータス
        | Status | State | Zustand | État | Estado | ステータス | 状态""",
    "serving_status": "Status | Primary status",
    "campaign_status": """Campaign status | Campaign state | Campaign State (Informational only) | Kampagnenstatus
        | État de la campagne | Estado de la campaña | Status da campanha | Stato della campagna | Stato campagna
        | Campagnestatus | キャンペーンのステータス | Campaign delivery status | Статус кампании""",
    "ad_group_status": """Ad group status | Ad group state | Ad Group State (Informational only) | Anzeigengruppenstatus
        | État du groupe d'annonces | Estado del grupo de anuncios | Status do grupo de anúncios
        | Stato del gruppo di annunci | Stato gruppo di annunci | Advertentiegroepstatus | Status advertentiegroep
        | 広告グループのステータス | Статус группы объявлений""",
    "campaign_type": """Campaign type | campaign.advertising_channel_type | Kampagnentyp | Type de campagne
        | Tipo de campaña | Tipo de campanha | キャンペーン タイプ | Targeting Type | Targeting-Typ
        | Campaign Targeting Type | Тип кампании""",
    "ad_group_type": "Ad group type | ad_group.type",
    "ad_product": "Ad product | Product | Produkt | adProduct.value | Produto de anúncio | Produto publicitário",
    "product_target": "Product Targeting Expression | Ausdruck für Produkt-Targeting",
    "action": "Action | Operation",
    "id": "Id",
    "parent_id": "Parent Id",
    "list": "Shared set name | Negative keyword list | Negative keyword list name | shared_set_id",
    "impressions": """Impressions | Impr. | metrics.impressions | Organic Google Search impressions | Impressionen
        | Impresiones | Impressões | Impressioni | Vertoningen | Wyświetlenia | 表示回数 | インプレッション
        | インプレッション数 | 展示量 | metric.impressions | Показы | Wyśw. | Göstr. | Gösterimler | Exponeringar
        | Expon. | 展示次数 | 노출수""",
    "volume": """Avg. monthly searches | Search Query Volume | Search volume | Volume | Monthly searches | Count
        | Searches | Search count | Query count | Total searches | Total unique searches | Number of searches
        | Frequency | Freq | Event count | Durchschnittl. Suchanfragen pro Monat | Suchvolumen | Anzahl
        | Nombre moyen de recherches mensuelles | Volume de recherche | Promedio de búsquedas mensuales | Volumen
        | Média de pesquisas mensais | 月間平均検索ボリューム | 検索ボリューム""",
    "clicks": """Clicks | metrics.clicks | Taps | Klicks | Clics | Cliques | Clic | Klikken | クリック数 | 点击量
        | Interactions | Interaktionen | Interacciones | Interações | metric.clicks | Клики | Kлики | Kliknięcia
        | Tıklamalar | Klick | 点击次数 | 클릭수""",
    "cost": """Cost | Spend | Local spend | Kosten | Ausgaben | Coût | Dépenses | Coste | Costo | Gasto | Custo | 費用
        | ご利用額 | 広告費 | 花费 | Total cost | Total spend | Cost (Converted currency) | metric.totalCost
        | Custo total | Gastos | Coste total | Costo total | Coût total | Gesamtkosten | Costo totale | Spesa | Расходы
        | Стоимость | Koszt | Maliyet | Kostnad | 费用 | 비용""",
    "cost_micros": "metrics.cost_micros | Cost micros",
    "conversions": """ConversionsQualified | AllConversionsQualified | Conversions | Conv. | metrics.conversions
        | Total Orders (#) | Orders | Purchases | Conversions (by conv. time) | metrics.conversions_by_conversion_date
        | Total purchases | Installs (Total) | Installs | Bestellungen | Aufträge gesamt | Commandes | Conversiones
        | Pedidos | Conversões | Conversioni | Conversies | コンバージョン | コンバージョン数 | 7天总订单数(#)
        | Installs (Tap-Through) | purchases7d | purchases14d | purchases30d | purchases1d | attributedConversions7d
        | attributedConversions14d | metric.purchases | Compras | Total de pedidos | Pedidos totales
        | Total des commandes | Achats | Käufe | Acquisti | Ordini | Totale ordini | Конверсии | Konwersje | Dönüşümler
        | Konverteringar | 转化次数 | 전환수 | All conv. | All conversions | metrics.all_conversions
        | All conv. (by conv. time)""",
    "other_conversions": """AllConversionsQualified | All conv. | All conversions | metrics.all_conversions
        | All conv. (by conv. time) | Alle Conv. | Toutes les conv. | Todas las conv. | Todas as conv. | Tutte le conv.
        | すべてのコンバージョン | purchases30d | purchases14d | attributedConversions30d | Все конв.""",
    "value": """Conv. value | Conversion value | Conversions value | Total conv. value | metrics.conversions_value
        | Total Sales | Sales | Revenue | Value | Conv.-Wert | Umsatz | Verkäufe | Valeur de conv. | Valor de conv.
        | Valor conv. | コンバージョン値 | 7天总销售额 | Conv. value (by conv. time) | All conv. value | All revenue
        | sales7d | sales14d | sales30d | sales1d | attributedSales7d | attributedSales14d | metric.sales | Vendas
        | Total de vendas | Ventas | Ventas totales | Ventes | Total des ventes | Vendite | Vendite totali
        | Umsatz gesamt | Ценность конв.""",
    "currency": """Currency code | Currency | customer.currency_code | Währungscode | Währung | Code de la devise
        | Devise | Código de moneda | Moneda | Código da moeda | Moeda | 通貨コード | 通貨 | 货币 | Valutacode
        | Codice valuta | Budget currency | budgetCurrency.value | campaignBudgetCurrencyCode | Moeda do orçamento
        | Moneda del presupuesto | Divisa | Budgetwährung | Devise du budget | Valuta | Код валюты | Kod waluty
        | Para birimi kodu | Valutakod""",
    "user": "AnonID | User ID | User | Session ID | Session | Visitor ID | user_pseudo_id",
    "time": "QueryTime | Timestamp | Time | Event timestamp | Event time | Datetime",
    "date": """Day | Date | Start Date | segments.date | Time period | Gregorian date | Reporting Date | Week | Month
        | Tag | Datum | Startdatum | Jour | Día | Fecha | 日 | 日付 | Date range | date.value | dateRange.value
        | Intervalo de datas | Intervalo de fechas | Datumsbereich | Plage de dates | Data | Data de início
        | Fecha de inicio | Date de début | Dia | День""",
    "end_date": "End Date | Enddatum | Data de término | Fecha de finalización | Date de fin",
    "keyword_id": """Keyword ID | ad_group_criterion.criterion_id | Criterion ID | Target ID | Keyword-ID
        | ID du mot clé | ID de palabra clave | ID da palavra-chave | キーワード ID""",
    "bid": """Max. CPC | Keyword max CPC | Search keyword max CPC | Bid | Keyword bid | Max Bid | Target bid | CPT bid
        | Max CPT bid | Current maximum CPC | Current max CPC | Gebot | CPC max. | CPC máx. | Enchère | Puja | Lance
        | Offerta | 上限クリック単価 | 入札額 | 竞价""",
    "bid_micros": "ad_group_criterion.effective_cpc_bid_micros | ad_group_criterion.cpc_bid_micros",
    "default_bid": """Ad Group Default Bid | Default max. CPC | Ad group max CPC | Default max CPT bid | Cpc Bid
        | Standardgebot für die Anzeigengruppe""",
    "inherited_bid": "Ad Group Default Bid (Informational only)",
    "bid_strategy": """Campaign bid strategy type | Bid strategy type | campaign.bidding_strategy_type
        | Gebotsstrategietyp | Type de stratégie d'enchères | Tipo de estrategia de puja
        | Tipo de estratégia de lances""",
    "broad_only": "Broad match keywords | campaign.keyword_match_type",
    "sku": "Advertised SKU | Advertised product SKU | SKU | SKU do produto anunciado",
    "asin": """Advertised ASIN | Advertised product ID | ASIN (Informational only) | ID do produto anunciado
        | ASIN (Nur zu Informationszwecken)""",
    "product_target_id": "Product Targeting ID",
    "domain": """Display URL domain | Store display name | Shop display name | Domain der angezeigten URL
        | Domaine de l'URL à afficher | Dominio de la URL visible | Domínio do URL de visualização""",
    "impression_share": """Impression share | Impr. share | Search impr. share (Auction Insights)
        | Anteil an möglichen Impressionen | Taux d'impressions | Cuota de impresiones | Parcela de impressões""",
    "overlap_rate": """Overlap rate | Search overlap rate | Shopping overlap rate | Überschneidungsrate
        | Taux de superposition | Porcentaje de superposición | Taxa de sobreposição""",
    "tool_cpc": "CPC | Suggested bid | Cost per click",
    "bid_low": """Top of page bid (low range) | Gebot für obere Positionen (unterer Bereich)
        | Enchère en haut de page (fourchette basse) | Puja por la parte superior de la página (intervalo bajo)""",
    "bid_high": """Top of page bid (high range) | Gebot für obere Positionen (oberer Bereich)
        | Enchère en haut de page (fourchette haute) | Puja por la parte superior de la página (intervalo alto)""",
    "competition": """Competition (indexed value) | Wettbewerb (indexierter Wert) | Concurrence (valeur indexée)
        | Competencia (valor indexado) | Competitive Density | Competition Density | Competition | Com.""",
    "position": """Current position | Position | Organic average position | Average position | Avg. position
        | Organic Google Search average position | Posición | Posição | Posizione | Positie | Pozycja | 掲載順位""",
    "country": "Country | Country code | Database | Location",
}
AD = "Ad | Ad ID | Ad name | Group"  # is the ad group in a table that has no other
SEARCH = "Search"  # is the query in a table of figures that has no other, as on Google's overview page
CONVERTED_COST, CONVERTED_CURRENCY = "Cost (Converted currency)", "Converted currency code"
TEXT_ROLES = ("query", "keyword", "negative")
STATES = ("status", "serving_status", "campaign_status", "ad_group_status", "action")
COUNTS = ("impressions", "volume", "clicks")  # whole numbers, so 3.280 is 3280 in any language
AMOUNTS = ("cost", "cost_micros", "conversions", "other_conversions", "value")
BIDS = ("bid", "bid_micros", "default_bid", "inherited_bid")
ESTIMATES = ("tool_cpc", "bid_low", "bid_high", "competition", "position")  # a keyword tool's
AUCTION = ("domain", "impression_share", "overlap_rate")
# Headers of the languages that write 1.200,50. They settle an amount such as 1.200 where no other cell does.
DECIMAL_COMMA = """Suchbegriff | Kampagne | Kosten | Ausgaben | Terme de recherche | Coût | Término de búsqueda | Coste
    | Termo de pesquisa | Custo | Termine di ricerca | Zoekterm | Поисковый запрос | Wyszukiwane hasło | Arama terimi
    | Sökterm"""


@dataclass(frozen=True)
class Layout:
    """A kind of table. The first in `LAYOUTS` whose roles and one of whose marks are there is the one."""

    kind: str
    needs: str  # roles
    marks: str = ""  # headers, or starts of title rows: `a | b & c` is a, or both b and c
    holds: Literal["searches", "ideas", "events", "lines", "keywords", "rivals"] = "searches"
    platform: str | None = None
    volume_kind: str = "impressions"
    paid: bool = True  # its clicks and costs are those of ads

    @property
    def repeats_volume(self) -> bool:
        """Whether a volume is the whole market's, and so the same on every row that has the phrase."""
        return self.volume_kind == "monthly searches" or (self.platform == "amazon" and not self.paid)


_GOOGLE = """Added/Excluded | Impr. | Currency code | Campaign type | Keyword status | Keyword or list | Max. CPC
    | search_term_view.search_term | campaign_search_term_view.search_term | ad_group_criterion.keyword.text
    | campaign_criterion.keyword.text | Keyword-Option | Hinzugefügt/Ausgeschlossen | Währungscode | Tipo de corresp.
    | Type de correspondance | Tipo de concordancia | 検索語句 | Search term & Match type & Cost | Search terms report
    | Search keyword report | Negative keyword report | Suchbegriff & Kosten | Terme de recherche & Coût
    | Toegevoegd/uitgesloten | Zoekterm & Kosten | Termine di ricerca & Costo | Cost (Converted currency)
    | shared_criterion.keyword.text | dynamic_search_ads_search_term_view.search_term | metrics.cost_micros
    | Search & Cost & Clicks | Search keyword & Criterion status | Код валюты | Поисковый запрос & Группа объявлений
    | Wyszukiwane hasło | Arama terimi & Maliyet | Sökterm & Kostnad | 搜索字词 | 검색어 & 비용"""
_MICROSOFT = """Bid match type | Delivered match type | Last Completed Available Day | Report Aggregation
    | Gregorian date | Time period | Account number | Spend & Impr. | Search query & Spend"""
_AMAZON = """Customer Search Term | Suchbegriff eines Kunden | 客户搜索词 | カスタマーの検索キーワード | Portfolio name
    | Terme de recherche client | Término de búsqueda de cliente | Targeting & Match type | ACOS
    | Budget currency | Target value & Target match type | Total cost & Purchases | Advertiser account ID & Total cost
    | searchTerm.value | metric.totalCost | purchases7d | purchases14d | sales7d | sales14d | attributedConversions7d
    | attributedConversions14d | campaignBudgetCurrencyCode | Moeda do orçamento | Custo total & Compras | Segmentação
    | Termo de pesquisa do cliente | Término de búsqueda del cliente | Termine di ricerca del cliente
    | Moneda del presupuesto | Budgetwährung | Devise du budget"""
_APPLE = "Taps | App ID | Search Popularity (1-5) | Match source | Local spend | CPT bid"
_CONSOLE = """Top queries | Häufigste Suchanfragen | Requêtes les plus fréquentes | Consultas principales | 上位のクエリ
    | Principais consultas | Top consultas | Query principali | Populairste zoekopdrachten | Najpopularniejsze zapytania
    | Query & Position & Impressions | Query & Average position & Impressions | sum_top_position | sum_position"""
_PLANNER = "Keyword Stats | Competition (indexed value)"
_ORGANIC, _MONTHLY = "organic impressions", "monthly searches"

DYNAMIC = "dynamic_search_ads_search_term_view.search_term | Search term & Dynamic ad target"

LAYOUTS = (
    Layout("auction insights", "domain impression_share", holds="rivals", paid=False),
    Layout("Amazon search query performance", "query", "Search Query Volume", "searches", "amazon", "searches", False),
    Layout("Amazon top search terms", "query", "Search Frequency Rank", "searches", "amazon", "searches", False),
    Layout("GA4 organic queries", "query", "Organic Google Search query", volume_kind=_ORGANIC, paid=False),
    Layout("Amazon search terms", "query", _AMAZON, platform="amazon"),
    Layout("Apple search terms", "query", _APPLE, platform="apple"),
    Layout("Microsoft search terms", "query", _MICROSOFT, platform="microsoft"),
    Layout("Google search terms", "query", _GOOGLE, platform="google"),
    Layout("search terms", "query impressions cost"),
    Layout("Search Console queries", "query", _CONSOLE, volume_kind=_ORGANIC, paid=False),
    Layout("search terms", "query impressions"),
    Layout("search terms", "query cost", volume_kind="searches"),
    Layout("search terms", "query clicks ad_group", volume_kind="searches"),
    Layout("query counts", "query volume", volume_kind="searches", paid=False),
    Layout("raw query log", "query user time", holds="events", volume_kind="searches", paid=False),
    Layout("query list", "query", holds="lines", volume_kind="searches", paid=False),
    Layout("Microsoft bulk file", "keyword entity", "Parent Id", "keywords", "microsoft"),
    Layout("Amazon bulk sheet", "keyword entity", "Entity | Entität | Record Type", "keywords", "amazon"),
    Layout("Google Ads Editor export", "keyword", "Criterion Type | Row Type", "keywords", "google"),
    Layout("Apple keywords", "keyword", f"{_APPLE} | Action & Keyword ID", "keywords", "apple"),
    Layout("Apple negative keywords", "negative", "Action & Keyword ID", "keywords", "apple"),
    Layout("Amazon keywords", "keyword", _AMAZON, "keywords", "amazon"),
    Layout("Microsoft keywords", "keyword", _MICROSOFT, "keywords", "microsoft"),
    Layout("Keyword Planner ideas", "keyword", _PLANNER, "ideas", None, _MONTHLY, False),
    Layout("Google keywords", "keyword ad_group", _GOOGLE, "keywords", "google"),
    Layout("ads and keywords", "keyword ad_group", holds="keywords"),
    Layout("keyword counts", "keyword volume", "Count | Frequency", "ideas", None, "searches", False),
    Layout("keyword ideas", "keyword volume", "", "ideas", None, _MONTHLY, False),
    Layout("Google keywords", "keyword", _GOOGLE, "keywords", "google"),
    Layout("organic queries", "keyword impressions", "Position | Avg. Position", "ideas", None, _ORGANIC, False),
    Layout("keywords", "keyword", holds="keywords"),
    Layout("Google negative keywords", "negative", _GOOGLE, "keywords", "google"),
    Layout("negative keywords", "negative", holds="keywords"),
)

# Marks -> why a table that looks like data is not.
REFUSED = {
    "Search category & Search subcategory | Search terms insight report": (
        "is a search terms insight report: its rows are categories, not queries, and the subtotals among them would "
        "be counted twice. Download the search terms report instead."
    ),
    """because | similar & cosine | phrase & with_seed | topic & words | kind & skipped | keyword & rival & score
    | term & kind & intent | action & text & match_type | upload & sent_on | keyword & new_ad_group
    | negative & verdict | query & winner & others | negative & seal | action & keyword & negative & fit""": (
        "is one of cobid's own result tables, not account data. Give it to `cobid export`, or leave it out."
    ),
}
# The whole header of an upload file that cobid writes. What it holds may never have been uploaded.
UPLOADS = (
    "Campaign,Ad Group,Keyword,Criterion Type,Max CPC,Status",
    "Type,Status,Id,Parent Id,Campaign,Ad Group,Keyword,Match Type,Bid,Name",
    "Campaign,Ad Group,Keyword,Criterion Type,Max CPC,Status,"
    "Campaign Type,Networks,Bid Strategy Type,Budget,Campaign Status,Ad Group Status",
    "Type,Status,Id,Parent Id,Campaign,Ad Group,Keyword,Match Type,Bid,Name,"
    "Campaign Type,Budget,Budget Type,Language,Cpc Bid",
)
AN_UPLOAD = "is an upload file, and not a download of the account. Leave it out."
LIKE_AN_UPLOAD = f"{AN_UPLOAD} If it is a download that was cut down to an upload's columns, give it whole."
# How the platforms' files begin. One that has this and no header is a broken download, not a list of queries.
TITLES = (
    r"(?i)(search terms|search keyword|negative keyword) report|bericht zu |keyword stats \d|report name:"
    r"|download time:|# -{5}|(brand|reporting range)=\["
)

# Patterns for cell values, matched in lower case.
TOTAL = (
    r"(?:grand total|totals?|totale|totaal|gesamt|gesamtergebnis|summe|合計|总计|итого|всего|łącznie|razem|toplam"
    r"|totalt|총계)"
)
HIDDEN_TERMS = (
    r"other search|sonstige such|andere such|autres termes|otros términos|outros termos|その他の検索|другие поиск"
)
NO_TEXT = [
    "",
    "-",
    "--",
    "(not set)",
    "(not provided)",
    "(other)",
    "(low volume terms)",
    "(not available)",
    "(unknown)",
]
# Platform -> the rows that stand for many searches. Elsewhere, someone may have typed these words.
AGGREGATES = {
    "apple": r"^low[ -]volume(?: search)? terms?$",
    "google": r"^other search terms$",
    "microsoft": r"^other search (?:terms|queries)$",
    "amazon": r"^\*$",
}
MATCH_TYPES = {
    "exact": r"exa[ck]t|exat|esatt|genau|完全|精[准确]|точн|ścisł|^tam",
    "phrase": r"phrase|wortgruppe|expression|frase|woordgroep|フレーズ|词组|фраз|wyrażen|sıralı|^fras",
    "broad": r"broad|weitgehend|breit|large|ampl|generica|breed|部分|インテント|广泛|широк|przybliż|geniş|^bred",
}
NEGATIVE = r"n[eé]gati|schlie(?:ß|ss)end|exclure|esclus|uitsluit|除外|否定|минус"
MINUS = r'^-([\p{L}"“\[])'  # `-cheap` is a negative, and `-20 sleeping bag` is not
CAMPAIGN_LEVEL = r"^(?:campaign|kampagne)"
KEYWORD_ENTITY = r"keyword|mot.cl|palabra|palavra|キーワード|关键词|exact|phrase|broad|negative$"
OTHER_ENTITY = r"list|label|\bbid\b"  # such as Microsoft's `Keyword First Page Bid`
NEGATIVE_LIST = (
    r"(?i)negative(?:s|[ _-]?keywords?)(?![a-z])|negative$"  # how a title, a sheet's or a file's name begins
)
YES, NO = ["true", "yes", "1"], ["false", "no", "0"]
REMOVED = (
    r"^(?:remove|delete|archiv|entfernt|gelöscht|supprim|retirad|quitad|eliminad|removid|rimoss|verwijderd|削除|已存档)"
    r"|^удал| removed$"
)
PAUSED = r"paus|angehalten|veille|suspend|detenid|onderbroken|inactive|一時停止|暂停|приостанов"
ADDED = r"added|hinzugefügt|ajouté|añadid|agregad|adicionad|aggiunt|toegevoegd|追加|добавлен|dodan|eklen"
EXCLUDED = r"exclu|ausgeschlossen|esclus|uitgesloten|除外|исключен|wyklucz|hariç"
AUTOMATIC = (
    r"performance.?max|p-max|maximale leistung|máximo rendimiento|shopping|dynami|dinámic|^auto|^targeting.expression"
)
SMART_BIDDING = r"max|target|ziel|cible|objetivo|desejado|最大化|目標"  # as in Maximize clicks and Target CPA
OTHER_AD_PRODUCT = r"^sponsored.(?:brands|display)"  # these have upload layouts of their own
NOT_BY_KEYWORD = r"^(?:targeting.expression|theme$)"  # Amazon's match types
PRODUCT_TARGET = r"^produ[ck]t.targeting$"
