//! The French lexicon. [`WordList`] says what each list is for.

use super::list::WordList::{self, *};

/// The words of a list, separated by spaces.
pub fn words(list: WordList) -> &'static str {
    match list {
        // Telling the language of a message
        CommonWord => {
            "le les du des une et est sont etait ete quel quelle quels quelles combien pour dans \
             avec sur au aux par je moi mon mes nous notre nos vous pas qui quoi quand ou comment \
             pourquoi bonjour salut merci meme moins moyenne moyen donne cette ce il"
        }
        ForeignWord => "",

        // What a message is for
        Courtesy => {
            "bonjour bonsoir salut coucou merci beaucoup bien tres super parfait genial top d \
             accord oui non au revoir bonne journee soiree comment ca va vas allez tu vous et toi"
        }
        ThanksOrGreeting => "merci bonjour",
        Request => {
            "quel quelle quels quelles combien quand qui pourquoi comment donne donnez montre \
             montrez affiche liste compare trace classe calcule dis voudrais veux aimerais pareil \
             idem"
        }
        And => "et",
        Continuation => "et puis pareil idem meme maintenant plutot seulement uniquement sans sauf",
        ContinuationSecondWord => "pareil",
        BackReference => {
            "meme cette ces celle celui celles ceux ca cela bas dedans precedente precedent \
             suivante suivant"
        }
        FirstPerson => "je j mon ma mes notre nos nous appelle retiens",
        AsksQuantity => "combien",
        FollowUpFiller => {
            "et puis pour a au aux en de d du des le la l les dans sur chez meme question chose \
             pareil idem alors maintenant plutot avec mois annee"
        }
        BeforeBreakdown => "par chaque selon",
        PointsBack => {
            "elle elles ils lui eux leur leurs lequel laquelle lesquels lesquelles aussi \
             egalement seulement uniquement juste ci"
        }
        OpensFollowUp => {
            "detaille detaillez ventile ventilez ajoute ajoutez enleve retire trie triez par hors \
             sauf sans c dont garde gardez avec"
        }
        NewSubject => "autre_chose autre_sujet autre_question a_voir",
        ObjectPronoun => "lui il elle son sa ses ce cet cette celui celle",
        Adding => "ajoute ajoutez rajoute aussi egalement",

        // Finding the data that a question names
        StopWord => {
            "le la les l un une des du de d a au aux en et ou est sont etait ete il elle t y on \
             ce c s n qu que qui quel quelle quels quelles dans sur pour avec par se sa son ses \
             moi je j m me mon ma mes tu fait"
        }
        VagueStem => {
            "plus moin fort grand haut ba bas nom nombr relev mesur jour journ nivea souve"
        }
        DefiniteArticle => "le la les l",
        SaintVariant => "st ste sainte",
        Of => "de des du d",
        BeforeStoredValue => "a de d pour sur en dans chez et ou vers",
        DemonymSuffix => "ais aise aises ois oise oises ien iens ienne iennes ain ains aine aines",
        IrregularDemonym => {
            "allemand_allemagne auvergnat_auvergne belge_belgique bordelais_bordeaux \
             breton_bretagne espagnol_espagne normand_normandie occitan_occitanie picard_picardie"
        }
        BeforeCapitalisedName => "a de pour chez",

        // What a question asks of a column
        More => "plus",
        Less => "moins",
        High => {
            "haut haute hauts hautes eleve elevee eleves elevees fort forte forts fortes grand \
             grande gros grosse cher chere chers cheres couteux couteuse"
        }
        Low => "bas basse basses faible faibles petit petite petits petites",
        Highest => "",
        Lowest => "",
        When => "quand",
        Which => "quel quelle",
        AsksWhichOne => "qui quel quelle lequel laquelle quand ou",
        AsksWhichOfThem => "lequel laquelle",
        DayOrDate => "jour date",
        YearOrMonth => "annee mois",
        AsksCount => "combien nombre nb",
        AsksGroups => "par chaque",
        AsksAverage => "moyen moyenne moyens moyennes",
        AtLeast => "au_moins au_minimum minimum partir_de",
        Above => {
            "plus depasse depassent depassant depasser excede excedent dessus dela superieur \
             superieure superieurs superieures"
        }
        Below => "moins sous dessous inferieur inferieure inferieurs inferieures",
        QuestionWord => {
            "lequel laquelle lesquels lesquelles nombre total totale liste plus tous tout toute \
             toutes entre depuis avant apres chaque annee mois jour jours fois sans hors chez \
             mais aussi seulement uniquement detail infos informations"
        }
        Or => "ou",
        Without => "sans rien personne manque manquant manquants vide vides",
        AsksShare => {
            "part pourcentage pourcent proportion pese pesent poids taux represente representent"
        }
        Change => {
            "evolution evolue variation varie progression progresse croissance augmente \
             augmentation hausse baisse diminue recul ecart difference qu rapport depasse"
        }
        PartOfText => {
            "contient contiennent contenant commence commencent commencant finit finissent \
             termine mot"
        }
        Superlative => {
            "top meilleur meilleure meilleurs meilleures mieux pire pires record tete premier \
             premiere premiers premieres dernier derniere derniers dernieres principal principale \
             principaux principales max maxi maximum maximale maximal min mini minimum minimale \
             minimal pic podium palmares classement leader champion"
        }
        CountsAgain => "combien_y",
        Sorting => {
            "trie triez trier tries triees classe classez classer classes classees ordre range \
             ranges croissant decroissant alphabetique chronologique"
        }
        ByHowMuch => "de_combien de_plus de_moins ecart difference",
        AsksTotal => "combien total totale cumul somme",
        AsksOne => "quel quelle",
        BeforeFilter => {
            "seulement uniquement juste que hors sauf sans ceux celles par plus moins an ans un"
        }
        OnAverage => "en_moyenne panier",
        EachMonth => "par_mois chaque_mois quel_mois le_mois mensuel mensuelle mensuels mensuelles",
        EachQuarter => "par_trimestre chaque_trimestre quel_trimestre trimestriel trimestrielle",
        EachYear => "par_an par_annee chaque_annee quelle_annee",
        AsksName => "nom noms numero numeros reference references titre titres",
        Intricate => {
            "cumul cumule cumulee cumulatif rang mediane median glissante glissant consecutif \
             consecutifs consecutives ecart"
        }
        OneEvent => "seule seul unique fois unitaire",
        NoneAtAll => "aucun aucune jamais sans rien",
        Zero => {
            "zero nul nulle nuls nulles rupture ruptures epuise epuises epuisees gratuit gratuits \
             gratuites vide vides"
        }
        AsksPercentage => "pourcentage pourcent proportion",
        Ending => {
            "echeance echeances expire expirent expires termine termines terminees terminent \
             finit finissent quitte partis resolu resolus ferme fermes"
        }
        Late => "retard retards",
        Duration => "delai delais duree durees dure jours temps longtemps retard",
        AsksUnits => "unites exemplaires vendu vendue vendus vendues ecoule ecoules ecoulees",
        Basket => "panier",
        Turnover => {
            "chiffre chiffres recette recettes revenu revenus rapporte rapportent rapporter \
             encaisse valeur panier"
        }
        BeforeRankingLength => "top les nos mes des premiers premieres vos aux",
        AtMost => "au_plus au_maximum maximum jusqu_a",
        OrMore => "ou_plus et_plus ou_davantage au_moins",
        OrLess => "ou_moins et_moins au_plus au_maximum",
        Equal => "egal egale egaux egales",
        MostOrLeast => "",

        // Periods in a question
        Since => "depuis",
        Weekend => "week_end week_ends",
        WorkingDays => "en_semaine",
        After => "apres",
        Before => "avant",
        Between => "entre",
        To => "a",
        BeforeThreshold => "plus moins dessus dessous depasse depassent superieur inferieur",
        LastYear => {
            "an_dernier an_derniere an_passe an_passee annee_dernier annee_derniere annee_passe \
             annee_passee"
        }
        ThisYear => "",
        This => "ce cette",
        CurrentPeriod => "mois annee semaine trimestre semestre moment",
        BeforeSeason => "l en cet au ce d",
        Autumn => "automne",
        Summer => "ete",
        Spring => "printemps",
        Winter => "hiver",
        RelativeDate => {
            "hier aujourd demain dernier derniere derniers dernieres prochain prochaine prochains \
             prochaines actuel actuelle actuels actuellement cours recemment"
        }
        Starting => "partir compter",
        Until => "jusqu jusque",
        UpTo => "a au jusqu",
        OneYear => "an ans annee annees",
        LastPeriod => "mois_dernier mois_passe trimestre_dernier",
        FiscalYear => "exercice annee_fiscale annee_comptable",
        PreviousOne => "dernier derniere precedent precedente passe passee",
        ToDate => "depuis cumul cumule cumulee cumules cumulees a_date",
        Rolling => "derniers dernieres glissant glissants glissante",
        Today => "aujourd",
        Yesterday => "hier",
        Earlier => "avant precedent precedente tot auparavant veille",
        Later => "apres suivant suivante tard lendemain",

        // Numbers in a text
        OrdinalSuffix => "e er re ère ème eme nd nde ᵉ ᵉʳ",
        Thousand => "k K mille milliers",
        TenThousand => "",
        Million => "M million millions",
        HundredMillion => "",
        Billion => "Md Mds milliard milliards",
        Trillion => "",
        VagueNumber => "million millions milliard milliards cents",
        Per => "pour",
        Percent => "pourcent",
        Degree => "degre degres",
        Euro => "euro euros eur",

        // The words around a figure in an answer
        Approximately => {
            "environ env pres presque quasi quasiment approximativement autour ordre quelque"
        }
        Than => "de d des a aux",
        MoreBeforeThan => "plus dessus",
        LessBeforeThan => "moins dessous",
        Over => {
            "depasse depassent depasser depassant franchit franchi franchir dela franchissent \
             franchissant superieur superieure superieurs superieures"
        }
        Under => "sous inferieur inferieure inferieurs inferieures",
        BeforeDayOfMonth => "le les du au et",
        BeforeRangeStart => "du de entre",
        RangeConnector => "au a et",
        BeforeRangeBound => "au a et depuis",
        Condition => {
            "plus moins dessus dessous dela sous entre seuil depasse depassent depassant \
             superieur superieure superieures inferieur inferieure inferieures egal egale atteint"
        }
        NumberedThing => "mois trimestre semaine code categorie rayon zone top",
        Negative => {
            "sous dessous moins baisse baisser recule chute ecart difference inferieur inferieure \
             que qu perdu negatif negative anomalie"
        }
        BeforeRank => "top rang numero position place",
        BeforeTotalCount => "y total totalise compte contient existe",
        YearUnit => "an ans annees",
        TimesUnit => "fois x",
        Ratio => "par ratio moyenne moyen chacun chacune chaque raison",
        Mean => "moyenne moyen",
        Product => "chacun chacune unitaire fois soit",
        EarlierAnswer => "precedemment precedent precedente auparavant",
        BeforeFinalName => "a pour chez sur",

        // Units
        Dollar => "dollar dollars usd",
        Pound => "gbp",
        Point => "point points pt pts",
        Cent => "centime centimes cts",
        Millisecond => "milliseconde millisecondes",
        Second => "seconde secondes sec",
        Minute => "minute minutes mn",
        Hour => "heure heures",
        HalfDay => "",
        DayUnit => "jour jours j journees nuit nuits nuitees",
        WeekUnit => "semaine semaines",
        MonthUnit => "mois",
        QuarterUnit => "trimestre trimestres",
        HalfYearUnit => "semestre semestres",
        Millimetre => "millimetre millimetres",
        Metre => "metre metres",
        Kilometre => "kilometre kilometres",
        Mile => "",
        Knot => "noeud noeuds nœud nœuds",
        Inch => "pouce pouces",
        Gram => "gramme grammes",
        Kilogram => "kilo kilos kilogramme kilogrammes",
        Quintal => "quintal quintaux",
        Tonne => "tonne tonnes",
        Litre => "litre litres",
        Hectolitre => "hectolitre hectolitres",
        Hectare => "hectare hectares",
        Byte => "octet octets",

        // What an answer says of the rows
        ClauseBreak => "et soit avec dont pour sur donc",
        ThatIs => "soit donc",
        Contrast => {
            "contre vs versus devant derriere mais tandis alors puis ensuite suivi suivie suivis \
             suivies suivent suit apres avant quoique"
        }
        Reference => {
            "que qu rapport contre vs versus devant derriere apres face compare comparee devance \
             devancant depasse depassant depuis hors sauf dessus dessous suivi suivie fois double \
             triple"
        }
        OtherRow => {
            "precedent precedente precedents suivant suivante tot tard veille lendemain \
             auparavant dernier derniere derniers autre autres reste ailleurs respectivement \
             chacun chacune"
        }
        Respectively => "respectivement",
        PerUseColumn => "duree distance km poids volume places sieges capacite",
        By => "de d",
        Half => "moitie",
        One => "un une",
        Dozen => "douzaine douzaines",
        Pronoun => "il elle son sa ses",
        Impersonal => "y faut reste manque",
        Costly => "cher chere chers cheres coute couteux couteuse chiffre rapporte rapportent",
        Fiscal => "exercice exercices fiscal fiscale saison scolaire",
        FractionBar => "sur",
        Target => "budget objectif objectifs cible prevu prevision quota",
        Periodic => {
            "annee annuel annuelle annuels annuelles mensuel mensuelle mensuels mensuelles \
             hebdomadaire quotidien quotidienne"
        }
        Within => "",
        Despite => "seulement malgre",
        Triple => "triple triplee triples",
        Double => "double doublee doubles",
        Including => {
            "compris comprises comprise inclus incluses incluse incluant confondus confondues"
        }
        Opposition => "mais tandis alors contre dernier derniere",
        Precedes => "devant devance suivi suivie suivis suivies",
        SoFar => "fin depuis jusqu atteint atteignent franchi franchit porte",
        Peak => "pic culmine sommet",
        Distinct => "differents differentes distincts distinctes uniques",
        Others => "autres reste",
        Trio => "trio podium",
        Every => "tous toutes",
        Third => "tiers",
        Fourth => "quart quarts",
        Only => "seul seule seuls seules",
        Fast => "rapide rapides rapidement vite",
        Slow => "lent lente lents lentes lentement",
        Becomes => "devenu devenue devenus devenues devient deviennent",
        During => "en annee pendant durant",
        BeforePlace => "dans chez",
        Steady => "chaque chacun chacune partout continue continument constamment",
        Short => "",
        Share => {
            "part parts pese pesent represente representent poids proportion concentre \
             concentrent"
        }
        All => "tous toutes seul seule seuls seules",
        Reaches => "atteint atteignent atteindre",
        Ordinary => {
            "normal normale standard general generale global globale nouveau nouveaux nouvelle \
             simple actuel"
        }
        Improves => "progresse progressent progression progresser gagne gagnent gain",
        AddsUp => "total totale totaux totalise totalisent somme cumul",
        Listed => "ces parmi top premiers premieres trio podium deux trois quatre cinq dix",
        PerUnit => "par chaque",
        RunningTotal => "cumul cumule cumulee cumules cumulees",
        Spelling => {
            "graphie graphies orthographe orthographes ecritures variantes regroupant fusionnant libelles"
        }
        ThresholdNoun => "barre seuil cap",
        Ahead => "devant devance devancent derriere avance",
        Proportion => "proportion proportionnellement rapporte relatif relative rentable efficace",
        Most => "",
        At => "au",
        AboutOrder => {
            "recent recente recents recentes ancien ancienne proche proches souvent tard tot regulier reguliere stable"
        }
        Possessive => "son sa ses leur leurs notre nos votre vos du des",
        Ours => "notre votre",
        Multiplied => "multiplie multipliee multiplies divise divisee facteur rapport",
        Record => "record",
        BeforeAggregate => "en de au",
        With => "avec pour",
        BeforeParticle => "",
        RankNoun => "rang place position marche classe arrive plus meilleur meilleure est",
        Gap => {
            "ecart ecarts difference evolution variation amplitude separent separe delta contraste \
             separer economie economies surcout"
        }
        OutOf => "sur vos nos des les ces aux parmi pour",
        From => "",
        Negation => "pas jamais aucun aucune ni non",
        Hypothesis => "si pourrait pourraient serait devrait voulez souhaitez peux",
        Cause => "malgre grace cause raison porte portee portes tire tiree lie liee explique",
        Rise => {
            "hausse hausses augmente augmentent augmentee augmentes augmentation augmenter \
             progresse progressent progression progresser croissance croit croissent grimpe \
             grimpent bondit bondi bond monte montent remonte rebond rebondit gagne gagnent gain \
             reflue allonge allongent"
        }
        Fall => {
            "baisse baisses baissent baisser diminue diminuent diminution diminuer recul recule \
             reculent reculer chute chutent chuter repli replie flechit flechi decline declin \
             decroit perd perdu perdent tombe tombent descend retrait reduit reduite reduisent \
             raccourci"
        }
        Greater => {
            "plus davantage superieur superieure superieurs superieures dessus devance devancent \
             devant depasse depassent avance"
        }
        Lesser => "moins inferieur inferieure inferieurs inferieures dessous derriere",
        Leads => {
            "tete domine dominent leader meilleur meilleure mieux record pic culmine sommet \
             maximum champion"
        }
        Trails => "pire creux minimum queue",
        NotSuperlative => "est ouest reste test",
        Narrowing => {
            "parmi hors apres sauf excepte complet complete complets derriere ensuite autres \
             restants depuis proche pres presque egalite aequo entre"
        }
        First => "premier premiere 1er 1re 1ere",
        Last => "dernier derniere derniers dernieres",
        FirstSeveral => "premiers premieres top principaux principales meilleurs meilleures plus",
        Together => {
            "ensemble eux elles cumulent cumule cumules cumulee cumulees totalisent reunis reunies \
             reunissent"
        }
        SumWord => "total totale totaux cumul cumule somme ensemble global globale",
        MeanWord => "moyenne moyen moyennes moyens moy avg",
        MedianWord => "mediane median",
        MaxWord => "maximum maximal maximale maximales max record pic",
        MinWord => "minimum minimal minimale minimales",
        Copula => "est sont etait etaient ete agit",
        Incomplete => {
            "incomplet incomplete incomplets incompletes partiel partielle partiels partiellement \
             arrete arretent arretee arretees tronque tronquee comparable comparables provisoire \
             termine terminee acheve jusqu couvre couvrent entame commencent demarrent en_cours \
             pas_complet pas_complete pas_fini pas_finie trop_tot compare_pas"
        }
        Unfilled => {
            "manque manquent manquant manquante manquants manquantes renseigne renseignee \
             renseignes renseignees vide vides inconnu inconnue incomplet incomplete incomplets \
             incompletes saisi saisis saisie saisies repondu repondants lacunes mesures mesurees \
             mesure mesuree exclus exclues pas_comptes pas_comptees"
        }
        Unmatched => {
            "absent absents absente absentes inconnu inconnus orphelins orphelines doublon \
             doublons rattache rattaches rattachees referentiel"
        }
        Excluding => "hors sauf sans non pas exclu exclus excluant exception autres",

        // What a column's name says of its numbers
        MoneyColumn => {
            "ca montant montants prix cout couts salaire salaires recette recettes depense \
             depenses revenu revenus chiffre frais budget panier"
        }
        CountColumn => "nb nombre quantite quantites qte effectif",
        RatioColumn => "taux part ratio evolution variation pourcentage croissance",
        ChangeColumn => "evolution variation croissance evol var",
        DifferenceColumn => "ecart difference diff contribution",
        PercentageColumn => {
            "taux tx part proportion pourcentage evolution evol variation croissance ecart marge"
        }
        RankColumn => "rang classement",
        NumberedColumn => {
            "commande facture client ticket dossier contrat piece matricule employe salarie \
             magasin agence produit article lot projet compte fournisseur departement"
        }
        UnitRateColumn => "prix tarif taux unitaire pu forfait mensuel",
        StatusColumn => "statut etat annule annulee annulation",
        StartColumn => {
            "creation inscription adhesion embauche entree arrivee naissance ouverture lancement depuis"
        }
        EndColumn => "fin sortie resiliation depart",
        DurationColumn => "duree retard delai temps attente reponse immobilisation trajet",
        TranslatedColumn => "pays langue nationalite continent",

        // Words in the name of a column
        CodeColumn => "id code cp postal insee siren siret ref reference numero num no tel",
        NonMeasureColumn => {
            "id code cp num numero no ref siret siren annee mois jour date latitude longitude lat \
             lon tel telephone"
        }
        NonCategoryColumn => {
            "id code ref n num numero email mail url tel telephone adresse commentaire description"
        }
        AmountColumn => "montant total ca ventes",
        PriceColumn => "prix tarif pu",
        StockColumn => "stock stocks seuil",
        QuantityColumn => "quantite quantites qte",
        YearColumn => "annee an exercice decennie",
        MonthColumn => "mois m",
        OtherPeriodColumn => "trimestre semaine jour heure",
        DateColumn => "date",
        ImportedCodeColumn => "code compte ref reference version pos position",
        UsualHeader => {
            "nom prenom id code type email mail ville pays libelle description titre client \
             produit service categorie statut adresse region question"
        }
        PlaceColumn => {
            "ville commune localite departement region pays zone secteur site agence bureau depot \
             magasin lieu origine destination"
        }
        KeyColumn => "id code ref reference numero num no matricule cle identifiant",
        YesOrNo => "oui non o n vrai faux",
        VagueColumn => "id code nom libelle numero",
        NameColumn => "nom libelle designation raison intitule titre denomination",
        FirstNameColumn => "prenom",

        // Imported files
        DefaultSheetName => "feuil feuille",
        FootnoteLabel => "source note champ lecture",
        Total => "total totaux totale",
        TotalSuffix => "",
        TotalQualifier => "sous grand general generale montant ht ttc",
        AverageLabel => "moyenne",
        AmbiguousTotal => "ensemble somme cumul",
        StatisticLabel => "maximum minimum max min maxi mini mediane nombre ecart",
        ChargeLabel => "tva ttc taxe taxes remise escompte acompte port net payer",
        OfWhich => "dont",
        BalanceLabel => "solde soldes report reporter",
        BalanceQualifier => {
            "initial final ancien nouveau precedent anterieur crediteur debiteur ouverture cloture \
             debut fin periode mois exercice au a de d du en"
        }
        LengthOfTime => "duree durees temps heures retard delai attente",
        LedgerColumn => "debit credit solde",
        OptionalColumn => {
            "alerte civilite commentaire commentaires remarque remarques note notes observation \
             observations option promo promotion urgent anomalie motif"
        }
        AmountQualifier => "ht ttc brut net debit credit min max budget reel achat vente",
        OwnTable => {
            "ventes vente achats achat clients fournisseurs prospects budget reel realise \
             prevision previsions objectifs recettes depenses entrees sorties devis commandes \
             factures avoirs retours paiements total synthese cumul recap recapitulatif consolide \
             resume"
        }
        AlwaysMissing => "(vide)",
        SpreadsheetError => "#n/a #div/0! #valeur! #ref! #nom? #nombre! #nul!",
        MissingUnlessCode => "",
        MissingUnlessText => "nd n.d. n.d n/d nc n.c. n.c n/c ns n.s. s.o. so",
        True => "vrai",
        False => "faux",
        TraceAmount => "traces trace",
    }
}

/// The months, as they are written.
pub const MONTH_NAMES: [&str; 12] = [
    "janvier",
    "février",
    "mars",
    "avril",
    "mai",
    "juin",
    "juillet",
    "août",
    "septembre",
    "octobre",
    "novembre",
    "décembre",
];

/// The abbreviations that are read for each month, folded and separated by spaces.
pub const MONTH_ABBREVIATIONS: [&str; 12] = [
    "jan janv", "fev fevr", "mar", "avr", "", "", "juil", "", "sep sept", "oct", "nov", "dec",
];

/// The numbers from two to ten.
pub const SMALL_NUMBERS: [&str; 9] = [
    "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf", "dix",
];

/// The ranks from second to tenth, folded and separated by spaces.
pub const ORDINALS: [&str; 9] = [
    "deuxieme second seconde",
    "troisieme",
    "quatrieme",
    "cinquieme",
    "sixieme",
    "septieme",
    "huitieme",
    "neuvieme",
    "dixieme",
];

/// The months on the axis of a chart. The chart library has the English ones built in.
pub const SHORT_MONTH_NAMES: [&str; 12] = [
    "janv.", "févr.", "mars", "avr.", "mai", "juin", "juil.", "août", "sept.", "oct.", "nov.",
    "déc.",
];

/// The days of the week in a chart, from Sunday.
pub const WEEKDAY_NAMES: [&str; 7] = [
    "dimanche", "lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi",
];

/// The same days, on an axis.
pub const SHORT_WEEKDAY_NAMES: [&str; 7] = ["dim.", "lun.", "mar.", "mer.", "jeu.", "ven.", "sam."];

/// Words that the names of columns write without their accents.
pub const ACCENTED_WORDS: &str = "activité activités âge ancienneté année années catégorie \
    catégories chômage clôture coût coûts créance créances création créé crédit début débit décembre \
    délai délais département départements dépense dépenses dernière désignation détail différence \
    durée durées écart écarts échéance émission employé employés énergie entrée entrées équipe \
    équipes établissement état été évolution expédition février fidélité fréquence général humidité \
    impayé impayés libellé médian médiane métier modèle numéro opération pénalité période périodes \
    pièce pièces précédent précédente précipitations première prénom prévision prévu priorité \
    qualité quantité quantités réalisé réception réel référence région régions règlement \
    rémunération rentabilité répartition résolution résultat salarié salariés société spécialité \
    téléphone température températures trésorerie unité unités véhicule véhicules";

/// What the names of columns abbreviate.
pub const ABBREVIATIONS: &[(&str, &str)] = &[
    ("ca", "chiffre d'affaires"),
    ("nb", "nombre"),
    ("nbr", "nombre"),
    ("qte", "quantité"),
    ("moy", "moyenne"),
    ("mnt", "montant"),
    ("tx", "taux"),
    ("evol", "évolution"),
    ("ht", "HT"),
    ("ttc", "TTC"),
    ("tva", "TVA"),
];
