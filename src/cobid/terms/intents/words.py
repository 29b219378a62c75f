"""The words that tell a search's intent, in seven languages. None belongs to one trade.

Each entry is a regular expression over whole words. `^` and `$` are the ends of the search, `_` is any one word, and a
letter with an accent also matches without it. Where only a part tells the intent, that part is in `<...>`.

A word that also names products counts only in a pattern that no product has. `training` alone says nothing (`training
pants`), and `training near me` does. What `harmless` matches is set aside before any intent is looked for.
"""

# Said alike in all seven, and in most other languages.
SHARED = {
    "harmless": "diy (_ ){0,4}(kits?|sets?|crafts?|supplies|tools?|store|shop)|(kits?|sets?) (_ )?diy",
    "jobs": "jobs",
    "support": "login|hotline",
    "do-it-yourself": "diy|tutorials?",
    "research": "wikipedia|<wiki> $|<(pdf|youtube|reddit)> $",
}

_OFFERS = "shipping|delivery|quotes?|quotations?|estimates?|consultations?|inspections?|assessments?|evaluations?"
_NOT_FREE = (
    "postage|returns?|surveys?|trials?|demos?|samples?|cancellation|parking|wifi|breakfast|gifts?|calculators?"
    "|standing|stand|range|weights?|form|flow|flowing|motion|size|style|hands?|fall|floating|spirit|and|&|in|of"
)
_DO = (
    "install|make|build|fix|repair|replace|remove|clean|wire|connect|mount|hang|assemble|set up|setup|hook up|paint"
    "|put|attach|change|create|cut|disconnect|maintain|test|wash|decorate|design|draw|cook|grow"
)

WORDS = {
    "en": {
        "harmless": f"free (_ ){{0,3}}({_OFFERS})|({_OFFERS}) for free|free ({_NOT_FREE})|hiring an?"
        "|(steve|odd|small|big|paint|print) jobs|for (_ )?(diy|jobs)|career (day|wear)|step by step _ $"
        "|salary (slips?|calculators?|software|accounts?|loans?|advances?|sacrifice)",
        "jobs": "careers|<career> (in|as|opportunities|$)|salary|salaries"
        "|vacancies|apprenticeships?|internships?|job (openings?|vacancy|description|opportunities|application)"
        "|now hiring|hiring near|<hiring> $|employment opportunities|hourly (pay|wage)|how to become"
        "|training (courses?|programs?|programmes?|classes|schools?|near|online)|(courses|classes) (near|online)"
        "|certification (courses?|programs?|classes|training|exam|online)"
        "|(installer|installation|technician|engineer|sales) (job|training|certification|course|school)",
        "support": "<(log in|sign in|log on)> (to|page|$)|my account|(customer|client) portal"
        "|customer (service|support|care)|(tech|technical) support|support (number|phone|email)"
        "|<(phone|contact|telephone) number> $|pay (my )?bill|bill pay|(forgot|reset) password|warranty claim"
        "|(user|owners?|owner's|instruction|service|installation) manuals?|manual pdf|troubleshooting|error codes?"
        "|not (working|charging|connecting|turning on)|(won't|wont) (turn on|charge|connect)"
        "|how (to|do i|do you) (cancel|reset|pair|turn (on|off)|activate|enable|disable|update)|cancel my"
        "|(track|return) my|order status|return policy",
        "free": "for free|free of charge|(no|zero) cost|^ <free _>|(get|getting|really|government) <free _>"
        "|free (download|pdf|printables?|templates?|online)|^ (is|are) (_ ){0,3}<_ free> $",
        "do-it-yourself": f"do it yourself|how (to |do you |do i |can i )?({_DO})|self install(ation|ed)?|step by step"
        f"|(build|make|install|installing) (your|my) own|({_DO}|installing) (_ ){{0,3}}<(yourself|myself)>"
        "|wiring diagrams?",
        "buying": "buy|buying|purchase|order|for sale|prices?|pricing|costs?|quotes?|estimates?|near me|cheap|cheapest"
        "|affordable|deals?|discount|coupons?|hire|best|how much (is|are|for|to)"
        "|(how|where) (to|can i|do i) (get|find)",
        "research": "how (to|do|does|did|is|are|many|much|long|can|big|often) _|(what (is|are|does|do)|what's) _( _)?"
        "|what (happens|size)|^ <(why|when|who) (is|are|do|does|did|was|were|will|should|invented)>"
        "|^ <(can|should|will) (i|you|it|a|the|my) _( _)?>|^ <(does|is|are|do) _ _( _)?>|<how (_ ){1,3}works?> $"
        "|(meaning|definition|history|benefits|types) of|<(meaning|definition|explained|statistics|facts)> $"
        "|pros and cons|(dis)?advantages|difference between|worth it|_ <(vs|versus)> _",
    },
    "de": {
        "harmless": "(kostenlose[rsn]?|gratis) (versand|lieferung|angebote?|beratung|kostenvoranschlag|muster|testen)"
        "|(versand|lieferung|angebot|beratung) (kostenlos|gratis)"
        "|(set|bausatz) zum selber _|mit anleitung",
        "jobs": "job|\\w*stellenangebote?|stellenanzeigen?|(offene|freie) stellen|minijob|karriere|gehalt|stundenlohn"
        "|tariflohn|ausbildung\\w*|azubi|lehrstellen?|praktikum|umschulung|weiterbildung|quereinsteiger|bewerbung",
        "support": "einloggen|mein konto|kundenkonto|kundenportal|kundenservice|telefonnummer|bedienungsanleitung"
        "|gebrauchsanweisung|kündigen|reklamation|fehlercode|funktioniert nicht|passwort vergessen",
        "free": "kostenlos(e[rsn]?)?|gratis|umsonst|zu verschenken",
        "do-it-yourself": "(selber|selbst) \\w+e[lr]?n|selber(machen|bauen)|selbstbau|eigenbau|\\w*anleitung|bauplan",
        "research": "was (ist|sind|bedeutet|macht)|^ <wie _ _>|^ <(warum|wieso|wann)>|bedeutung|definition|erklärung"
        "|unterschied|vor und nachteile|nachteile|_ <vs> _",
        "buying": "kaufen|bestellen|preise?|preisliste|kosten|kostet|teuer|angebote?|günstig(e[rsn]?)?|in der nähe"
        "|shop|mieten",
    },
    "fr": {
        "harmless": "(livraison|devis|retours?|essai|estimation|consultation) gratuite?s?|prêt à l'emploi",
        "jobs": "offres? d'emploi|^ <emplois?>|<emplois?> $|recrutement|recrute|salaires?|alternance|formations?"
        "|devenir",
        "support": "se connecter|mon compte|espace client|service client|sav|numéro de téléphone|mode d'emploi"
        "|résilier|résiliation|ne fonctionne (pas|plus)|mot de passe oublié|code erreur",
        "free": "gratuite?s?|gratuitement",
        "do-it-yourself": "soi[ -]même|tuto|tutoriel|comment (faire|installer|poser|réparer|fabriquer|construire"
        "|monter|changer|nettoyer|remplacer|brancher)",
        "research": "^ <(comment|pourquoi) _>|c'est quoi|qu'est[ -]ce|définition|signification|différence entre"
        "|inconvénients|_ <vs> _",
        "buying": "coûte|acheter|achat|commander|prix|tarifs?|devis|pas cher|à vendre|promo|près de chez moi"
        "|autour de moi",
    },
    "es": {
        "harmless": "(envíos?|presupuestos?|consulta|cotización|prueba|entrega|valoración) (gratis|gratuit[oa]s?)",
        "jobs": "empleos?|(ofertas?|bolsa) de trabajo|trabajar (en|de|como)|^ <trabajo de>|vacantes?|sueldos?|salarios?"
        "|cursos?|cuánto gana",
        "support": "iniciar sesión|mi cuenta|área (de )?clientes?|(atención|servicio) al cliente|número de teléfono"
        "|manual de (usuario|instrucciones)|darse de baja|no funciona|código de error",
        "free": "gratis|gratuit[oa]s?|sin costo",
        "do-it-yourself": "hazlo tú mismo|paso a paso"
        "|cómo (se )?(hacer|hace|instalar|instala|reparar|arreglar|construir"
        "|montar|poner|cambiar|limpiar|quitar)|remedios caseros",
        "research": "qué (es|son|significa)|^ <(cómo|por qué) _>|para qué sirve|significado|definición"
        "|diferencias? entre|(des)?ventajas|beneficios|tipos de|_ <vs> _",
        "buying": "cuánto (cuesta|vale)|comprar|precios?|presupuestos?|cotización|barat[oa]s?|ofertas?|venta"
        "|cerca de mí|tienda",
    },
    "pt": {
        "harmless": "(frete|envio|entrega|orçamento|consulta|avaliação|teste|portes) (grátis|gratuit[oa]s?)",
        "jobs": "empregos?|vagas (de|para|em)|trabalhe conosco|salários?|estágio em|cursos?|quanto ganha",
        "support": "minha conta|área do cliente|(atendimento|apoio) ao cliente|segunda via|2 via|número de telefone"
        "|manual (de instruções|do usuário)|como cancelar|não funciona|código de erro",
        "free": "grátis|gratuit[oa]s?|de graça",
        "do-it-yourself": "faça você mesmo|passo a passo|como (fazer|instalar|consertar|construir|montar|colocar"
        "|trocar|limpar|tirar)",
        "research": "o que (é|são|significa)|^ <(como|por que) _>|para que serve|significado|definição"
        "|diferenças? entre|(des)?vantagens|benefícios|tipos de|_ <vs> _",
        "buying": "quanto custa|comprar|preços?|valor|orçamento|barat[oa]s?|promoção|venda|perto de mim|loja",
    },
    "it": {
        "harmless": "(spedizione|consegna|preventiv[oi]|consulenza|prova|reso|sopralluogo) (gratis|gratuit[oaie])"
        "|kit (_ ){0,3}fai da te",
        "jobs": "offert[ae] (di )?lavoro|lavora con noi|cerco lavoro|assunzioni|stipendio|tirocinio|apprendistato"
        "|cors[oi] (di|per|online)|come diventare|quanto guadagna",
        "support": "accedi|area (clienti|riservata)|(servizio|assistenza) clienti|numero (verde|di telefono)"
        "|manuale (d'uso|di istruzioni|utente)|disdetta|non funziona|codice errore",
        "free": "gratis|gratuit[oaie]",
        "do-it-yourself": "fai da te"
        "|come (si )?(fare|fa|installare|riparare|costruire|montare|cambiare|pulire|togliere)",
        "research": "cos'è|cosa (è|sono|significa)|^ <(come|perché) _>|a cosa serve|significato|definizione"
        "|differenz[ae] tra|s?vantaggi|pro e contro|_ <vs> _",
        "buying": "comprare|acquistare|acquisto|prezz[oi]|cost[oia]|preventiv[oi]|offert[ae]|vendita|vicino a me",
    },
    "nl": {
        "harmless": "gratis (verzending|bezorging|bezorgd|offertes?|advies|retour|proberen|inmeten)",
        "jobs": "\\w*vacatures?|werken bij|salaris|bijbaan|opleiding(en)?|cursus(sen)?|solliciteren",
        "support": "inloggen|mijn account|klantenservice|telefoonnummer|handleiding|gebruiksaanwijzing|opzeggen"
        "|werkt niet|foutcode|wachtwoord vergeten",
        "free": "gratis|kosteloos",
        "do-it-yourself": "doe het zelf|zelf (_ ){0,2}(maken|bouwen|plaatsen|installeren|leggen|repareren|vervangen"
        "|aanleggen|monteren)|stappenplan|hoe maak je",
        "research": "wat (is|zijn|betekent)|^ <(hoe|waarom|wanneer) _>|betekenis|definitie|verschil tussen|nadelen"
        "|_ <vs> _",
        "buying": "duur|kopen|bestellen|prijs|prijzen|kost(en)?|offertes?|goedko(op|pe)|aanbieding(en)?|te koop"
        "|in de buurt",
    },
}
