## The page

new-conversation = Nouvelle conversation
conversations = Conversations
no-conversations = Vos conversations apparaîtront ici.
close = Fermer
search = Rechercher
no-match = Aucune conversation ne correspond.
today = Aujourd'hui
yesterday = Hier
this-week = Ces sept derniers jours
earlier = Plus tôt
conversation-menu = Options de la conversation
title = Titre
rename = Renommer
download-markdown = Télécharger en Markdown
print = Imprimer
delete = Supprimer…
delete-confirm = Supprimer définitivement
saved-questions = Questions enregistrées
unsave = Retirer « { $question } »
unsave-short = Retirer des questions enregistrées
saved-removed = Retirée : { $question }
question-label = Votre question
question-placeholder = Posez votre question…
send = Envoyer
stop = Arrêter
retry = Réessayer
welcome-title = Que voulez-vous savoir ?
welcome-tables = Vos données : { $tables }.
starters = Pour commencer
starter-count = Combien de lignes contient { $table } ?
starter-describe = Que contiennent ces données ?
offline = Causette ne répond pas. Votre texte est toujours là : réessayez dans un instant.
sending = Envoi…
too-large = Ce texte est trop long pour être envoyé. Raccourcissez-le.
draft-changed = Ce champ a été modifié ailleurs pendant que vous écriviez. Il contient votre texte : l'enregistrer remplacera l'autre.
technical-detail = Détail technique (en anglais)
missing-title = Page introuvable
missing-home = Aller à l'accueil
undo = Annuler

## The data panel

data = Données
preview = Aperçu
gaps = À savoir
column = Colonne
type = Type
unit = Unité
description = Description
date-range = du { $first } au { $last }
model = Modèle

## A turn

activity-waiting_for_model = En attente du modèle…
activity-waking_warehouse = L’entrepôt de données se réveille. Cela peut prendre quelques minutes…
activity-queued = Le modèle répond à une autre question. La vôtre attend son tour…
activity-thinking = Réflexion…
activity-querying = Lecture des données…
queries = { $count ->
    [0] aucune requête
    [one] { $number } requête
   *[other] { $number } requêtes
}
rows = { $count ->
    [one] { $number } ligne
   *[other] { $number } lignes
}
unverified = non vérifié
unverified-hint = Ce chiffre ne figure dans aucun résultat. Ne vous y fiez pas.
origin-cell = Lu dans le résultat de la requête. Vérifiez que ses filtres correspondent à votre question.
origin-computed = Calculé à partir d'autres chiffres de cette réponse.
origin-earlier = Repris d'une réponse précédente.
basis-not_from_data = Cette réponse n'est pas tirée des données : aucune requête ne l'appuie.
basis-table = Voici le résultat.
statement-value = { $name } : { $value }
statement-nothing = Aucune donnée ne correspond à cette question.
substitution = « { $written } » a été lu comme « { $stored } » ({ $column }).
filters = Filtres appliqués
filters-none = Sans filtre
filters-unknown = Filtres : voir la requête
and = et
or = ou
part-year = année
part-quarter = trimestre
part-month = mois
part-day = jour
part-of = { $part } de { $column }
filter-part = pour une partie du calcul : { $filters }
filter-is = { $subject } = { $values }
filter-is_not = { $subject } ≠ { $values }
filter-below = { $subject } < { $values }
filter-at_most = { $subject } ≤ { $values }
filter-above = { $subject } > { $values }
filter-at_least = { $subject } ≥ { $values }
filter-between = { $kind ->
    [day] { $subject } du { $first } au { $last }
   *[other] { $subject } de { $first } à { $last }
}
filter-like = { $subject } ressemble à { $values }
filter-is_missing = { $subject } non renseigné
filter-is_present = { $subject } renseigné
contradicted = contredit
contradicted-hint = Le résultat donne ce chiffre pour autre chose, ou dit le contraire. Ne vous y fiez pas.
origin-calculation = Calcul : { $calculation }
calculation-sum = somme de { $count } lignes du résultat
calculation-mean = moyenne de { $count } lignes du résultat
calculation-weighted_mean = moyenne pondérée de { $count } lignes du résultat
calculation-weighted_sum = somme de { $count } lignes du résultat, chacune multipliée par son effectif
calculation-conversion = { $value }, dans une autre unité
calculation-count = nombre de lignes du résultat au-delà du seuil
calculation-bound = le résultat donne { $value }
caution = Attention.
caution-rows = Voir les lignes concernées
caution-rows-title = Lignes concernées : { $check }
cautions-sheet = Mises en garde
doubtful-file = à vérifier
quoted = « { $text } »
caution-repeated-key = { $column } { $keys } figure { $times ->
    [2] deux
   *[other] { $times }
} fois dans « { $joined } » : ses lignes de « { $table } » sont comptées { $times ->
    [2] deux
   *[other] { $times }
} fois ({ $effect }).
caution-repeated-keys = { $count } valeurs de { $column } ({ $keys }) figurent plusieurs fois dans « { $joined } » : leurs lignes de « { $table } » sont comptées jusqu'à { $times } fois ({ $effect }).
caution-repeated = Le croisement avec « { $joined } » compte des lignes de « { $table } » jusqu'à { $times } fois ({ $effect }).
caution-dropped = { $count ->
    [one] { $column } { $keys } manque dans « { $joined } » : ses
   *[other] { $count } valeurs de { $column } ({ $keys }) manquent dans « { $joined } » : leurs
} lignes de « { $table } » ne sont pas comptées ({ $effect }).
caution-dropped-blank = Les lignes de « { $table } » sans { $column } ne sont pas comptées ({ $effect }).
caution-missing = { $column } n'est pas renseigné dans { $missing } sur { $all } ({ $share } %). Le résultat peut en être faussé.
caution-missing-in = Pour { $group }, { $column } n'est pas renseigné dans { $missing } sur { $all } ({ $share } %). Le résultat peut en être faussé.
caution-excluded = Le filtre sur { $column } écarte aussi les lignes où il n'est pas renseigné : { $missing } sur { $all }.
caution-partial-start = Les données commencent le { $day } : la première période ne compte que { $covered } de ses { $days } jours, et ne se compare pas aux autres.
caution-partial-end = Les données s'arrêtent le { $day } : la dernière période ne compte que { $covered } de ses { $days } jours, et ne se compare pas aux autres.
caution-ignored = La question mentionne « { $condition } », mais la requête n'en tient pas compte.
caution-spellings = { $column } s'écrit aussi { $spellings } dans les données, ce que le filtre ignore ({ $effect }).
caution-split = Une même valeur, écrite de deux façons, est comptée sur deux lignes : { $spellings }.
caution-date-bound = Le filtre s'arrête le { $day } à 0 h : le reste de cette journée n'est pas compté ({ $effect }).
caution-means = C'est une moyenne de moyennes : un groupe de taille { $smallest } y pèse autant qu'un groupe de taille { $largest }.
caution-mean-of-rows = La moyenne de toutes les lignes est { $mean }.
caution-direction = Le résultat va dans l'autre sens que cette phrase : « { $passage } ».
caution-rank = Le résultat donne un autre classement que cette phrase : « { $passage } ».
caution-multiple = Le résultat donne un rapport plus faible que cette phrase : « { $passage } ».
caution-name = Cette phrase donne un nom qui ne figure dans aucun résultat : « { $passage } ».
caution-uncertain-measure = Le modèle a hésité sur ce qu'il fallait calculer ou afficher. Vérifiez que c'est bien ce que vous demandiez, ou précisez la question.
caution-uncertain-filters = Le modèle a hésité sur les lignes à retenir. Vérifiez les filtres, ou précisez la question.
caution-uncertain-groups = Le modèle a hésité sur la façon de regrouper les lignes. Vérifiez le tableau, ou précisez la question.
caution-uncertain-order = Le modèle a hésité sur le classement. Vérifiez son critère et son sens, ou précisez la question.
caution-uncertain-whole = Cette question sort des formes que le petit modèle maîtrise. Faites vérifier la requête, ou posez une question plus simple.
checks-skipped = Contrôles non effectués : { $checks }
check-repeated_rows = lignes comptées plusieurs fois
check-dropped_rows = lignes oubliées
check-missing_values = valeurs manquantes
check-partial_period = période incomplète
check-ignored_condition = condition oubliée
check-other_spellings = autres graphies
check-date_bound = dernier jour perdu
check-mean_of_means = moyenne de moyennes
check-uncertain_query = requête incertaine
suggestion = « { $written } » ne figure pas dans les données. Vouliez-vous dire « { $stored } » ({ $column }) ?
suggestion-accept = Oui, { $value }
suggestion-question = Et pour { $value } ?
computed-sum = somme de { $columns }
computed-avg = moyenne de { $columns }
computed-min = minimum de { $columns }
computed-max = maximum de { $columns }
computed-median = médiane de { $columns }
computed-count = nombre de lignes avec { $columns }
computed-distinct = nombre de valeurs de { $columns }
computed-rows = nombre de lignes
computed-on-rows = calcul sur le nombre de lignes
computed-formula = calcul sur { $columns }
computed-by = par { $groups }
computed-category = catégorie
part-week = semaine
filter-ranks = { $count ->
    [one] premier rang
   *[other] { $number } premiers rangs
}
filter-other = autre condition
filter-other-on = condition sur { $columns }
sent = Ce qui a été envoyé au modèle
sent-request = Envoi { $number }
sent-repeated = { $count ->
    [one] Le message de l'envoi précédent, puis :
   *[other] Les { $number } messages de l'envoi précédent, puis :
}
sent-raw = Contenu exact (JSON)
back = Retour à la conversation
privacy-results = Le modèle voit les noms des colonnes, les notes, quelques lignes d'exemple et les résultats de ses requêtes.
privacy-schema = Le modèle voit les noms des colonnes, les notes et vos messages, mais aucune valeur enregistrée.
switched-to-text = Ce modèle écrit ses appels d'outils en texte. Causette passe donc au mode guidé pour les prochaines questions (--tool-calls text).
restated = Question comprise : { $question }
step = Requête { $number }
step-failed = en échec
copy = Copier
copied = Copié
edit-sql = Modifier la requête
run-sql = Exécuter
query-from-mcp = Requête d’un assistant
edited-query = Requête modifiée
rate-up = Bonne réponse
rate-down = Mauvaise réponse
comment = Un commentaire ? (facultatif)
comment-send = Ajouter
comment-update = Modifier
save = Enregistrer la question
saved = Question enregistrée
save-as = La question, telle qu'elle apparaîtra à l'accueil
save-confirm = Enregistrer
ask-again = Reposer la question
views = Affichage
view-line = Courbe
view-bar = Barres
view-scatter = Points
view-none = Tableau
view-stacked_bar = Empilées
view-years = Par année
view-heatmap = Carte de chaleur
view-waterfall = Cascade
measure = Mesure à tracer
chart-truncated = Graphique incomplet : il ne porte que sur les { $number } premières lignes du résultat.
chart-limited = Limité à { $number } lignes par la requête.
partial-sort = Ce tri ne porte que sur les { $number } lignes retenues, et non sur toutes les données. Pour un vrai classement, posez la question.
merged-whole = Ensemble
waterfall-rise = Hausse
waterfall-fall = Baisse
waterfall-total = Total
waterfall-sum = Total des écarts
waterfall-sum-shown = Total des écarts affichés
waterfall-end = Arrivée
multiple-thousand = k
multiple-million = M
multiple-billion = Md
quarter-letter = T
yes = oui
no = non
missing-value = Non renseigné
name-avg = { $subject } en moyenne
name-min = minimum { $of }
name-max = maximum { $of }
name-median = médiane { $of }
name-count = nombre { $of }
name-rank = rang
name-value = valeur
scope-for = pour { $names }
scope-in = en { $period }
scope-in-quarter = au { $period }
scope-between = { $grain ->
    [day] du { $first } au { $last }
    [month] entre { $first } et { $last }
   *[year] de { $first } à { $last }
}
scope-since = { $grain ->
    [day] depuis le { $first }
   *[other] depuis { $first }
}
scope-until = { $grain ->
    [day] jusqu'au { $last }
   *[other] jusqu'en { $last }
}
next-questions = Questions suivantes
next-period = Et { $period } ?
next-by = Et par { $groups } ?
type-text = texte
type-integer = nombre entier
type-number = nombre
type-date = date
type-timestamp = date et heure
type-time = heure
type-duration = durée
type-boolean = oui ou non
type-list = liste
type-other = autre
chart-against = { $y } selon { $x }
function-avg = moyenne
function-sum = total
function-min = minimum
function-max = maximum
function-median = médiane
function-count = nombre
function-year = année
function-quarter = trimestre
function-month = mois
function-day = jour
download = Télécharger
export-limit = Un export contient tout le résultat, jusqu'à { $number } lignes.
partial-file = incomplet
previous-page = Page précédente
next-page = Page suivante
page-range = { $first }–{ $last } sur { $rows }
result = Résultat
earlier-turns = Afficher les questions précédentes
latest-turns = Revenir aux dernières questions
show-rows = Afficher les lignes
result-above = Les lignes sont affichées ci-dessus.
no-rows = Aucune ligne ne correspond.
rows-shown = Seules les { $number } premières lignes sont affichées.
rows-truncated = Résultat coupé à { $number } lignes : il en existe davantage.
limit-reached = La requête s'est limitée à { $number } lignes : il peut en exister d'autres.
cells-clipped = Les cellules très longues sont abrégées.
excerpted = Le modèle n'a lu qu'un extrait de ce résultat.
tokens = Jetons : { $input } lus, { $output } écrits
trace = Voir la trace dans Jaeger

## A turn with no answer

status-step_limit = Je n'ai pas trouvé la réponse dans le nombre d'essais permis. Essayez de reformuler la question.
status-cancelled = Réponse arrêtée.
status-interrupted = Causette s'est arrêtée avant la fin de cette réponse.
status-failed = Cette question n'a pas abouti.
query-timeout = La requête a pris trop de temps. Réessayez, ou posez une question plus ciblée.
failure-no_model = Aucun modèle n'est disponible pour répondre.
failure-provider_down = Le modèle est injoignable pour le moment. Votre question est conservée : vous pouvez réessayer.
failure-provider_busy = Le fournisseur du modèle est saturé, ou le quota est atteint. Réessayez dans un instant.
failure-provider_timeout = Le modèle a mis trop de temps à répondre. Vous pouvez réessayer.
failure-wrong_key = Le fournisseur du modèle a refusé la clé d'API. Il faut la corriger, puis relancer Causette.
failure-request_rejected = Le fournisseur du modèle a refusé la demande. Les réglages de Causette sont à vérifier.
failure-context_overflow = La demande est trop longue pour ce modèle. Commencez une nouvelle conversation.
failure-content_filtered = Le filtre de contenu du fournisseur a bloqué cet échange. Essayez une autre formulation.
failure-output_limit = La réponse était trop longue et a été coupée. Essayez une question plus précise.
failure-model_confused = Le modèle n'a pas fourni de réponse utilisable. Réessayez, ou reformulez la question.
failure-answer_withheld = Je n'affiche pas cette réponse : le modèle avançait des chiffres qu'aucune requête ne confirme. Réessayez, ou reformulez la question.
failure-query_failed = Cette requête n'a pas pu être exécutée.
failure-internal = Causette a rencontré une erreur. Votre question est conservée : vous pouvez réessayer.
query-error-column = La colonne « { $name } » n'existe pas dans ces données.
query-error-table = La table « { $name } » n'existe pas dans ces données.
query-error-syntax = La requête est mal écrite.
query-error-conversion = Une valeur n'est pas du type attendu, comme un texte pris pour un nombre ou une date.
query-error-memory = La requête demande trop de mémoire. Ciblez-la davantage.
query-error-timeout = La requête a pris trop de temps.
query-error-refused = Causette a refusé cette requête : elle n'exécute qu'une lecture à la fois, sur ces seules données.
query-error-invalid = La requête ne convient pas à ces données.
query-error-failed = Le calcul a échoué sur ces données.
lookup-failed = Les tables demandées n'ont pas pu être consultées.

## Requests that are turned down

error-not_found = Cette conversation ou cette page n'existe pas, a été supprimée, ou appartient à quelqu'un d'autre.
error-empty_question = Écrivez quelque chose.
error-question_too_long = Le texte dépasse { $detail } caractères. Raccourcissez-le.
error-conversation_busy = Une réponse est déjà en cours dans cette conversation. Attendez-la, ou arrêtez-la.
error-other_data = Cette conversation porte sur d'autres données ({ $detail }). Commencez-en une nouvelle.
error-nothing_to_save = Cette réponse ne repose sur aucune requête : il n'y a rien à enregistrer.
error-too_many_saved = Vous avez atteint le nombre maximal de questions enregistrées. Retirez-en une.
error-wording_taken = Une autre question enregistrée s'appelle déjà « { $detail } ». Formulez celle-ci autrement.
error-unknown_host = Ce serveur ne répond pas à ce nom. Son administrateur doit l'indiquer avec --public-url.
error-cross_site = Une page d'un autre site ne peut pas envoyer cette demande. Passez par la page de Causette.
error-query = La requête n'a pas pu être relancée pour l'export. { $detail }
error-export_failed = Le fichier n'a pas pu être écrit. Vérifiez l'espace disque du serveur.
error-store_failed = Causette ne peut ni lire ni enregistrer les conversations pour le moment. Réessayez dans un instant. Si cela dure, le journal du serveur en donne la cause.

## The local model

setup-building = Compilation du moteur du modèle local (une dizaine de minutes, la première fois)…
setup-installing = Installation d'Ollama…
setup-starting = Démarrage du modèle local…
setup-queued = Une autre instance de Causette prépare le modèle…
setup-downloading = Téléchargement de { $model }…
setup-size = { $done } Go sur { $total }
setup-converting = Préparation de { $model } (quelques minutes)…
setup-meanwhile = Vous pouvez déjà poser une question : elle attendra le modèle.
setup-refresh = Actualiser
setup-no-model = Causette a besoin d'un modèle de langage
setup-get-key = Pour un modèle hébergé, définissez XAI_API_KEY puis relancez Causette. Les clés se créent sur
setup-get-ollama = Pour un modèle sur cette machine, installez Ollama puis cliquez sur Réessayer :
setup-failed = Le modèle local n'a pas pu démarrer
weak-model = { $model } est un très petit modèle, qui se trompe souvent. Pour de meilleures réponses, définissez XAI_API_KEY, ou relancez sans --model.

## The terminal

chat-welcome = Posez vos questions. Tapez exit, quit ou q pour sortir.
chat-retry = Appuyez sur Entrée pour réessayer.
chat-resume = Pour reprendre : causette chat --conversation { $id }
ask-retry = Relancez la même commande pour réessayer.

## Data sets

datasets = Jeux de données
add-data = Importer un fichier
upload-files = Déposez vos fichiers ici, ou choisissez-les
upload-formats = CSV, Excel, OpenDocument, JSON, Parquet ou SQLite, jusqu'à { $detail } Mo. Plusieurs fichiers peuvent être croisés.
upload-send = Charger
upload-sending = Envoi…
upload-reading = Lecture de
upload-offline = L'envoi a échoué. Vérifiez la connexion, puis réessayez.
upload-local = Le modèle tourne sur le serveur de Causette : vos données n'en sortent pas.
upload-recipient = Vos questions sont envoyées à { $provider }. Que peut-il voir de ces données ?
share-schema = La structure seulement
share-results = La structure et des valeurs
review-reading = Vérifier la lecture et décrire les données
see-reading = Voir comment les fichiers ont été lus
manage-data = Décrire, mettre à jour ou supprimer ces données
all-tables = { $count ->
    [one] Voir la table en détail
   *[other] Voir les { $number } tables en détail
}
all-columns = Voir ses { $number } colonnes
more-tables = { $count ->
    [one] et une autre table
   *[other] et { $number } autres tables
}
more-remarks = { $count ->
    [one] Et une autre remarque.
   *[other] Et { $number } autres remarques.
}
ask-about-data = Poser une question sur ces données
change-in-notes = Pour changer cette lecture, indiquez read_as, header_row ou keep_totals dans le fichier --notes.
tables = Tables
about-data = Ce que le modèle doit savoir
name = Nom
description-example = Les commandes depuis 2020. L'exercice commence le 1er avril.
glossary = Glossaire
glossary-hint = un terme par ligne, suivi de = et de son sens ; décalez de deux espaces les lignes qui le prolongent
glossary-example = CA = sum(montant)
table-description = Ce que contient cette table
read-as = Lire comme
read-guessed = Automatique
read-text = Texte, tel quel
read-decimal-comma = Nombre : 1.234,5
read-decimal-point = Nombre : 1,234.5
read-day-first = Date : jour/mois
read-month-first = Date : mois/jour
read-year-first = Date : an/mois/jour
header-row = Ligne d'en-tête (0 : aucune)
totals = Lignes de total
totals-guessed = Automatique
totals-kept = Les garder
totals-dropped = Les écarter toutes
read-from = Lue à partir de
keep_blank_labels = Libellés écrits une fois
keep_blank_labels-false = Les recopier vers le bas
keep_blank_labels-true = Laisser les vides
keep_side_by_side = Tableaux côte à côte
keep_side_by_side-false = Les séparer
keep_side_by_side-true = Les lire comme un seul
keep_apart = Fichiers de même forme
keep_apart-false = Empiler celui-ci avec eux
keep_apart-true = Garder celui-ci à part
keep_renamed_columns = Colonnes renommées
keep_renamed_columns-false = Les réunir
keep_renamed_columns-true = Les garder séparées
judged-rows = Lignes qui peuvent être des totaux ou des synthèses
row-guessed-kept = Automatique : gardée
row-guessed-dropped = Automatique : écartée
row-kept = La garder
row-dropped = L'écarter
spellings-merge = Fusionner les graphies de { $name }
spellings-separate = Rétablir les graphies de { $name }
change-pending = Cette modification n'est pas encore faite. Si vous la confirmez :
change-confirm = Confirmer la modification
change-cancel = Ne rien changer
change-undo = Annuler la dernière modification
loss-file = Le fichier { $name } sera écrasé par le nouveau du même nom.
loss-notes = Vos notes sur { $name } ne s'appliqueront plus. Vous pourrez les déplacer ensuite.
loss-saved-question = La question enregistrée « { $name } » ne fonctionnera plus.
orphans = Notes sans objet
orphans-hint = Ces tables ou colonnes ne sont plus dans les données.
orphan-heir = Où déplacer les notes
orphan-move = Y déplacer les notes
orphan-delete = Supprimer les notes
month-columns = Mois en colonnes
months-as-columns = Les laisser en colonnes
months-as-rows = Une ligne par mois
files = Fichiers
files-hint = Remplacer un fichier conserve les descriptions et les questions enregistrées.
kilobytes = { $number } ko
replace-file = Remplacer…
remove-file = Retirer
add-files = Ajouter des fichiers…
delete-data = Supprimer ces données…
delete-data-hint = Les fichiers et les questions enregistrées sont effacés. Les conversations restent lisibles, avec leurs résultats.
starter-total = Quel est le total de { $measure } ?
starter-by = Quel est le total de { $measure } par { $category } ?
starter-trend = Trace { $measure } mois par mois.
starter-top = Classe chaque { $category } selon { $measure }.
starter-count-by = Combien de lignes de { $table } par { $category } ?
step-list_tables = Tables listées : { $tables }
step-describe_tables = Tables consultées : { $tables }
error-bad_form = Le formulaire est incomplet. Rechargez la page, puis renvoyez-le.
error-no_dataset = Ces données ont été supprimées, ou appartiennent à quelqu'un d'autre.
error-uploads_off = Ce serveur n'accepte pas de fichiers.
error-no_file = Choisissez un fichier.
error-upload_too_large = Un jeu de données ne peut pas dépasser { $detail } Mo. Compressez le fichier avec gzip, ou réduisez-le.
error-uploads_full = Le serveur n'a plus de place pour des fichiers. Supprimez un jeu de données.
error-too_many_uploads = Vous avez déjà { $detail } jeux de données. Supprimez-en un.
error-too_many_files = Un jeu de données ne peut pas dépasser { $detail } fichiers. Retirez-en, ou regroupez-les.
error-last_file = Un jeu de données a besoin d'un fichier. Remplacez celui-ci, ou supprimez le tout.
error-notes_too_long = Les descriptions sont trop longues. Raccourcissez-les.
error-repeated_term = Le glossaire définit deux fois « { $detail } », et rien n'a été enregistré. Gardez une seule des deux lignes.
error-term_without_meaning = La ligne « { $detail } » du glossaire n'a pas de signe =, et rien n'a été enregistré. Ajoutez-le, ou décalez-la de deux espaces si elle prolonge la précédente.
error-changed_meanwhile = Ce champ a été modifié ailleurs depuis l'ouverture de la page, et vaut maintenant « { $detail } ». Rien n'a été enregistré : enregistrez à nouveau pour le remplacer par votre texte.
changed-meanwhile = Ces données ont été modifiées ailleurs depuis l'ouverture de la page, et rien n'a été changé. Vérifiez, puis recommencez.
form-saved = Enregistré
form-saving = Enregistrement…
form-edited = Modifications non enregistrées
file-removed = { $name } a été retiré.
warning-could_write = Le compte qui lit la base pourrait aussi y écrire. Causette ne fait que lire, mais un compte en lecture seule est plus sûr.
warning-not_encrypted = La connexion à la base n'est pas chiffrée.
warning-unlisted_schemas = Certaines tables de la base n'ont pas pu être listées.
warning-no_samples = Certaines tables n'ont pas d'aperçu, pour ne pas ralentir le démarrage.
warning-outdated = Les fichiers ont changé et sont illisibles : les réponses viennent de leur version précédente.
warning-orphaned_notes = Les notes décrivent une table ou une colonne qui n'est pas dans les données.
error-upload_failed = Les fichiers n'ont pas pu être enregistrés ou relus. Vérifiez le disque du serveur.

## How a file was read

lines = { $count ->
    [one] ligne { $list }
   *[other] lignes { $list }
}
remark-total_differs = { $sign ->
    [plus] { $subject } : les lignes chargées font { $gap } de plus que le total du fichier ({ $lines } : { $examples }).
   *[minus] { $subject } : les lignes chargées font { $gap } de moins que le total du fichier ({ $lines } : { $examples }).
}
remark-repeated_keys = { $count ->
    [one] { $subject } : { $examples } figure plusieurs fois. Une jointure compte donc ses lignes en double.
   *[other] { $subject } : { $number } clés figurent plusieurs fois. Une jointure compte donc leurs lignes en double ({ $examples }).
}
remark-unmatched_keys = { $count ->
    [one] { $subject } : { $examples } n'a pas de correspondance. Une jointure perd donc ses lignes.
   *[other] { $subject } : { $number } clés n'ont pas de correspondance. Une jointure perd donc leurs lignes ({ $examples }).
}
remark-spellings = { $count ->
    [one] { $subject } : un libellé s'écrit de plusieurs façons ({ $examples }).
   *[other] { $subject } : { $number } libellés s'écrivent de plusieurs façons, comme { $examples }.
}
remark-merged_spellings = { $subject } : les autres graphies ({ $number }) ont été remplacées par la plus fréquente : { $examples }.
remark-shared_rows = { $count ->
    [one] Une ligne figure dans plusieurs fichiers ou feuilles, dont { $examples }. Elle est gardée dans chacun.
   *[other] { $number } lignes figurent dans plusieurs fichiers ou feuilles, dont { $examples }. Elles sont gardées dans chacun.
}
remark-missing_months = { $count ->
    [one] Il manque un mois : { $examples }.
   *[other] Il manque { $number } mois, dont { $examples }.
}
remark-joined_columns = { $subject } s'appelle { $examples } dans certains fichiers ou feuilles ({ $number }). Ces colonnes ont été réunies, car elles ont la même place et le même type.
remark-partial_column = { $subject } manque dans certains fichiers ou feuilles ({ $number }), et reste vide pour leurs lignes : { $examples }.
remark-mixed_offsets = { $subject } mélange des fuseaux horaires. Chaque heure est celle de son fuseau : on ne peut pas les soustraire entre elles.
remark-group_rows = { $count ->
    [one] Une ligne est la somme d'un groupe d'autres lignes. Elle a été écartée pour ne rien compter deux fois ({ $lines } : { $examples }).
   *[other] { $number } lignes sont les sommes de groupes d'autres lignes. Elles ont été écartées pour ne rien compter deux fois ({ $lines } : { $examples }).
}
remark-summaries = { $count ->
    [one] Une ligne de synthèse (moyenne, taxe, solde…) a été écartée ({ $lines } : { $examples }).
   *[other] { $number } lignes de synthèse (moyennes, taxes, soldes…) ont été écartées ({ $lines } : { $examples }).
}
remark-headings = Les titres de section ({ $number }) ne sont pas des lignes. Leur nom a été donné aux lignes qui les suivent ({ $lines } : { $examples }).
remark-stacked = { $number } fichiers ou feuilles de même forme composent cette table. La colonne { $subject } dit d'où vient chaque ligne.
remark-filled_down = { $subject } : les libellés écrits une seule fois ont été recopiés dans les cellules vides en dessous ({ $number } en tout, { $lines }).
remark-side_by_side = Des tableaux côte à côte ont été chargés séparément : { $subject }.
remark-three_row_header = En-tête sur trois lignes, réunies ({ $lines }).
remark-total_agrees = { $subject } : la somme des lignes chargées est bien le total du fichier ({ $lines } : { $examples }).
remark-totals_agree = Fichiers ou feuilles dont les lignes font bien le total indiqué : { $number } sur { $subject }.
remark-levels = Le nom des groupes figure dans des colonnes ajoutées : { $examples }.
remark-offsets = { $subject } : les heures restent telles qu'elles sont écrites, sans leur décalage par rapport à UTC.
remark-months = { $subject } : chaque mois a été lu comme la date de son premier jour.
remark-compact_dates = { $subject } : les nombres comme 20240131 ont été lus comme des dates.
remark-durations = { $subject } : les durées ont été lues en heures, donc 1:30 vaut 1,5.
remark-fractions = { $subject } : les pourcentages sont des fractions, donc 12,5 % vaut 0,125.
remark-title_unit = Le titre donne l'unité { $examples }, retenue pour { $subject }.
remark-typed_texts = Stocké comme du texte, et lu comme des nombres ou des dates : { $subject }.
remark-maybe_day_first = { $subject } : les dates comme { $examples } sont ambiguës. Elles ont été lues jour d'abord, puis mois.
remark-maybe_month_first = { $subject } : les dates comme { $examples } sont ambiguës. Elles ont été lues mois d'abord, puis jour.
remark-maybe_fraction = { $subject } : { $examples } est ambigu. Il a été lu comme un nombre décimal, et non en milliers.
remark-maybe_thousands = { $subject } : { $examples } est ambigu. Il a été lu en milliers, et non comme un nombre décimal.
remark-maybe_totals = { $count ->
    [one] Une ligne peut être un total aussi bien qu'une donnée : elle a été gardée ({ $lines } : { $examples }).
   *[other] { $number } lignes peuvent être des totaux aussi bien que des données : elles ont été gardées ({ $lines } : { $examples }).
}
remark-partial_rows = Des lignes ({ $number }) font partie de celle qui les précède, et une somme les compte donc deux fois. Elles ont été gardées ({ $lines } : { $examples }).
remark-maybe_header = L'en-tête a été pris en { $lines }, bien qu'elle contienne une valeur : { $examples }.
remark-assumed_header = La { $lines } a été prise pour l'en-tête, mais ressemble aux autres : { $examples }.
remark-maybe_encoding = Le fichier a été lu en { $subject }, ce qui donne des mots étranges ({ $examples }). Enregistrez-le en UTF-8.
remark-merged_numbers = Des nombres fusionnés dans la première colonne ont été recopiés sur chacune de leurs lignes ({ $lines } : { $examples }). Ne les additionnez pas.
remark-merged_amounts = Des nombres fusionnés ne figurent que sur la première de leurs lignes ({ $lines } : { $examples }).
remark-one_record = Le fichier est un seul objet imbriqué, et donne une seule ligne. Une liste d'objets donnerait une ligne par objet.
remark-no_header = Pas d'en-tête : la première ligne est lue comme des données, et les colonnes sont numérotées.
remark-excel_dates = { $subject } : des nombres ({ $number }) ont été lus comme des dates Excel.
remark-two_digit_years = { $subject } : les années à deux chiffres ont été lues de 1950 à 2049 ({ $examples }). Vérifiez que l'année est bien à cette place.
remark-mixed_marks = { $subject } mélange points et virgules décimales. Les deux ont été lus.
remark-mixed_units = { $subject } mélange des unités ({ $examples }) : la colonne reste du texte.
remark-some_percents = { $subject } : seules certaines valeurs ({ $number }) portent le signe %. 50 % a été lu 50, et les autres tels quels.
remark-mixed_types = { $subject } mélange du texte et des nombres : tout a été gardé comme du texte.
remark-mostly_numbers = { $subject } contient surtout des nombres, mais reste du texte à cause de { $examples } ({ $lines }).
remark-mostly_dates = { $subject } contient surtout des dates, mais pas toutes valides ou dans le même ordre : la colonne reste du texte.
remark-doubled_mark = { $subject } : dans des nombres comme { $examples } ({ $number } en tout), la dernière virgule a été lue comme décimale, et les autres comme des milliers.
remark-long_rows = { $count ->
    [one] Une ligne a plus de cellules que l'en-tête ({ $lines }) : ses valeurs sont peut-être décalées.
   *[other] { $number } lignes ont plus de cellules que l'en-tête ({ $lines }) : leurs valeurs sont peut-être décalées.
}
remark-short_rows = { $count ->
    [one] Une ligne a moins de cellules que l'en-tête ({ $lines }) : les dernières sont vides.
   *[other] { $number } lignes ont moins de cellules que l'en-tête ({ $lines }) : les dernières sont vides.
}
remark-rows_in_cell = Une cellule entre guillemets semble contenir des lignes entières ({ $lines }). Vérifiez les guillemets.
remark-strays = { $count ->
    [one] { $subject } : une cellule n'est pas du type de sa colonne, et a été laissée vide ({ $examples }, { $lines }).
   *[other] { $subject } : { $number } cellules ne sont pas du type de leur colonne, et ont été laissées vides ({ $examples } ; { $lines }).
}
remark-unsaved_formulas = Des formules ({ $number }) n'ont pas de valeur enregistrée et sont vides ({ $lines }). Ouvrez le classeur, puis enregistrez-le.
remark-error_cells = { $count ->
    [one] Une cellule en erreur a été laissée vide ({ $examples }, { $lines }).
   *[other] { $number } cellules en erreur ont été laissées vides ({ $examples } ; { $lines }).
}
remark-bad_bytes = Des caractères ({ $number }) ne sont pas en { $subject } : vérifiez les accents.
remark-totals = { $count ->
    [one] Une ligne de total a été écartée, pour ne pas compter deux fois ({ $lines } : { $examples }).
   *[other] { $number } lignes de total ont été écartées, pour ne pas compter deux fois ({ $lines }).
}
remark-unproven_totals = { $count ->
    [one] Une ligne a été écartée comme un total, bien qu'elle ne soit pas la somme des précédentes ({ $lines } : { $examples }).
   *[other] { $number } lignes ont été écartées comme des totaux, bien qu'elles ne soient pas la somme des précédentes ({ $lines } : { $examples }).
}
remark-blank_texts = { $subject } : des textes vides ou comme « null » ({ $number }) ont été lus comme des valeurs manquantes.
remark-titles = { $count ->
    [one] Une ligne de titre a été écartée ({ $lines } : { $examples }).
   *[other] { $number } lignes de titre ont été écartées ({ $lines } : { $examples }).
}
remark-footers = { $count ->
    [one] Une note ou un pied de page a été écarté ({ $lines } : { $examples }).
   *[other] { $number } lignes de notes ont été écartées ({ $lines } : { $examples }).
}
remark-repeated_headers = L'en-tête se répète, et ses répétitions ont été écartées ({ $lines }).
remark-other_keys = La table est la liste { $subject }. Les autres clés ({ $number }) ont été écartées : { $examples }.
remark-no_table = La feuille { $subject } contient du texte et pas de tableau : elle n'a pas été chargée.
remark-skipped_file = Ce fichier n'a pas été chargé : il est vide, ou ce n'est pas un fichier de données.
remark-skipped_table = { $subject } n'a pas pu être lue : { $examples }.
remark-hidden_rows = { $count ->
    [one] Une ligne masquée a été chargée comme les autres.
   *[other] { $number } lignes masquées ont été chargées comme les autres.
}
remark-hidden_sheet = La feuille { $subject } est masquée, et a été chargée.
remark-second_table = Un autre tableau commence { $lines } : c'est une table à part.
remark-renamed_table = Le nom { $subject } était déjà pris.
remark-header = En-tête en { $lines }.
remark-two_row_header = En-tête sur deux lignes, réunies ({ $lines }).
remark-renamed_columns = Des colonnes sans nom ou en double ont été nommées : { $examples }.
remark-merged_cells = Les cellules fusionnées ({ $number }) ont été recopiées sur chacune de leurs lignes.
remark-empty_rows = { $count ->
    [one] Une ligne vide a été ignorée.
   *[other] { $number } lignes vides ont été ignorées.
}
remark-missing_marks = Lu comme une valeur manquante ({ $number } fois) : { $examples }.
remark-decimal_comma = Virgule décimale : { $subject }.
remark-day_first = { $subject } : dates lues jour d'abord.
remark-month_first = { $subject } : dates lues mois d'abord.
remark-unit = { $subject } : le signe { $examples } a été retiré, et devient l'unité. Les nombres sont inchangés.
remark-codes = { $subject } : codes gardés comme du texte, avec leurs zéros.
remark-month_columns = { $number } colonnes sont des mois. Elles peuvent devenir une ligne par mois.
remark-unpivoted = { $number } colonnes de mois sont devenues des lignes (mois, valeur), sans colonne de total.

## Data that cannot be loaded

load-unreadable = { $file } est illisible ({ $detail }). Vérifiez son chemin et ses droits.
load-empty = { $file } est vide. Exportez-le à nouveau.
load-unknown_format = { $file } n'est pas un fichier de données connu. Enregistrez-le en CSV ou en xlsx ; si c'est une archive, décompressez-la.
load-not_text = { $file } n'est ni un fichier de données connu, ni du texte lisible. Si c'est du texte, enregistrez-le en UTF-8, ou indiquez son encodage dans les notes, par exemple encoding = "utf-16le". Sinon, enregistrez-le en CSV ou en xlsx ; si c'est une archive, décompressez-la.
load-markup = { $file } est une page HTML ou du XML. Ouvrez-le dans un tableur, puis enregistrez-le en xlsx ou en CSV.
load-damaged = { $file } est endommagé ou incomplet ({ $detail }). Exportez-le à nouveau.
load-password = { $file } est protégé par un mot de passe. Enregistrez-en une copie sans.
load-unclosed_quote = { $file } : la ligne { $detail } ouvre un guillemet qui n'est pas refermé, et les suivantes seraient perdues. Fermez-le, ou retirez-le.
load-no_tables = { $file } ne contient aucun tableau. Choisissez un autre fichier.
load-unknown_table = Il n'y a pas de table { $file } : vérifiez --tables. Les tables sont : { $detail }.
load-bad_choice = { $file } ne peut pas être lu avec { $detail }. Changez ce choix, ou retirez-le.
load-out_of_memory = { $file } ne tient pas dans la mémoire permise. Augmentez --memory-limit, ou mettez les données dans un fichier DuckDB, que --data ouvre sur place sans le charger.
load-too_large_unpacked = Une fois décompressé, { $file } dépasse { $detail }. Réduisez-le, ou découpez-le.
load-too_many_columns = { $file } a plus de { $detail } colonnes. Retirez celles qui ne servent pas.
load-duckdb_upload = { $file } est une base DuckDB, qui peut contenir du code et n'est pas acceptée ici. Exportez ses tables en Parquet, ou ouvrez-la avec --data.
load-engine = Les données { $file } n'ont pas pu être chargées ({ $detail }). Réessayez.
load-failed = { $file } n'a pas pu être lu. Réessayez, ou exportez-le à nouveau.
load-damaged-plainly = { $file } est endommagé ou incomplet. Exportez-le à nouveau.
load-bad-header-row = { $file } ne peut pas être lu avec cette ligne d'en-tête. Indiquez-en une autre, ou laissez le champ vide.

## Access and limits

password = Mot de passe
sign-in = Se connecter
sign-out = Se déconnecter
forget-warning = Votre session est fermée. Vos conversations et vos fichiers restent liés à ce navigateur : la prochaine personne qui s'y connectera les verra.
forget = Oublier ce navigateur…
forget-hint = Ses conversations, ses rapports, ses fichiers et ses questions enregistrées sont effacés du serveur.
forgotten = Ce navigateur a été oublié, et ses données effacées.
forget-too-late = Pour oublier ce navigateur, connectez-vous, puis déconnectez-vous à nouveau.
wrong-password = Ce n'est pas le bon mot de passe.
signed-out = Votre session est fermée. Rechargez la page pour vous reconnecter : votre texte sera conservé.
sign-in-by-proxy = Passez par l'adresse de connexion de votre organisation. Si c'est le cas, --trusted-proxies est à vérifier.
sign-in-closed = Ce serveur ne sert que son API. Pour ouvrir cette page, définissez CAUSETTE_PASSWORD, --oidc-issuer ou --user-header.
error-rate_limited = Vous avez posé plus de { $detail } questions en une minute. Patientez un instant.
error-too_busy = Causette répond à trop de questions en ce moment. Réessayez dans un instant.
error-budget_spent = Le budget du jour est épuisé ; il revient à minuit UTC. Les questions enregistrées restent disponibles.
error-too_many_attempts = Trop de tentatives. Patientez une minute.
error-shutting_down = Causette redémarre. Réessayez dans un instant.

## Definitions

agreed-definition = { $count ->
        [one] Définition convenue
       *[other] Définitions convenues
    } : { $names }
caution-other-definition = La question parle de « { $metric } », dont la définition convenue est { $sql }. La requête calcule autre chose.
check-other_definition = autre définition
definitions = Les définitions convenues
fiscal-year-starts = Premier mois de l'exercice
fiscal-none = non précisé
metrics-hint = Une question qui nomme un indicateur reçoit sa formule. Pour en retirer un, videz ses noms et sa formule.
new-metric = Nouvel indicateur
metric_names = Noms, séparés par des virgules
metric_names-example = marge, marge brute
metric_table = Table
metric_sql = Formule
metric_sql-example = sum(montant) - sum(cout)
metric_unit = Unité
metric_unit-example = €
joins = Liens entre les tables
joins-hint = un par ligne, en plus de ceux que Causette trouve
joins-example = ventes.code_client = clients.code
error-bad_definition = { $kind ->
        [join] Le lien « { $name } » est refusé
        [term] Le terme « { $name } » est refusé
       *[metric] L'indicateur « { $name } » est refusé
    }, et rien n'a été enregistré : { $fault }
definition-no_table = il n'y a pas de table « { $name } ». Vérifiez son nom.
definition-no_column = il n'y a pas de colonne « { $name } ». Vérifiez son nom, et mettez-le entre guillemets droits s'il contient une espace.
definition-not_an_expression = sa formule ne se lit pas. Écrivez-la comme sum(montant) - sum(cout), en mettant entre guillemets droits les noms qui contiennent une espace.
definition-not_one_number = sa formule ne donne pas un seul nombre pour toute la table. Utilisez sum, count ou avg.
definition-not_a_join = écrivez-le comme ventes.code_client = clients.code, en mettant entre guillemets droits les noms qui contiennent une espace.
definition-no_match = aucune ligne d'une table ne correspond à une ligne de l'autre. Vérifiez les deux colonnes.
definition-name_taken = l'indicateur « { $name } » porte déjà l'un de ses noms.
definition-fails = son calcul échoue sur les données.
warning-bad_definition = Une définition ne correspond pas aux données. Corrigez-la pour qu'elle serve.
loss-definition = La définition « { $name } » ne fonctionnera plus.

## Breaking down a change

why = Pourquoi ?
why-more = Autres écarts
change = { $measure } : { $before } → { $after }
why-question = D'où vient cet écart ? { $change }
why-title = { $measure } : l'écart par { $label }
why-change = Écart
why-effect = Effet
why-share = Part de l'écart
why-weight = Poids
why-points = pt
why-missing = (non renseigné)
why-others = Tous les autres
why-summary = Le chiffre passe de { $before } ({ $first }) à { $after } ({ $last }), soit un écart de { $change }. { $count ->
        [0] Aucune valeur ne se détache : chacune y contribue à peu près selon son poids.
       *[other] Ce qui pèse le plus dans cet écart, au regard de son poids :
    }
why-cause = { $label } **{ $value }** : { $effect }, soit { $share } de l'écart pour un poids de { $weight }
error-unexplained = Cet écart ne peut pas être décomposé : ses lignes n'ont aucun libellé commun aux deux périodes, ou les données ont changé. Reposez la question.

## Reports

reports = Rapports
pin = Épingler à un rapport
pin-to = Épingler à
pinned-to = Épinglée à
new-report = Titre du nouveau rapport
new-report-example = Comité mensuel
create-report = Créer et épingler
run-period = Période
run-report = Produire le rapport
edit-report = Modifier
print-report = Imprimer ou PDF
report-empty = Ce rapport est vide. Posez une question, puis épinglez sa réponse.
report-not-run = Ce rapport n'a pas encore été produit. Il contiendra :
run-made = Produit le { $moment }
run-data-until = données jusqu'au { $day }
run-past-data = Les données s'arrêtent le { $day }, avant la période de ce rapport.
run-data-changed = Les données ont changé depuis ({ $tables }). Produisez le rapport pour les voir ; cette édition est conservée.
run-report-changed = Le rapport a été modifié depuis cette édition.
run-history = Éditions
delete-run = Supprimer cette édition…
delete-run-confirm = Supprimer définitivement cette édition
block-running = Calcul en cours…
block-periods = { $periods }
block-fixed = { $periods } · période figée
block-as-pinned = Période figée
block-failed = Ce bloc n'a pas pu être calculé. { $cause }
block-not-run = Ce bloc n'a pas de résultat : l'édition a été interrompue, ou sa durée de conservation est passée. Produisez le rapport à nouveau.
no-commentary = Sans commentaire : le modèle n'a pas répondu.
obstacle-unclear_period = Ce bloc ne peut pas passer à cette période avec certitude. Figez sa période, ou reposez la question pour cette période et épinglez la réponse.
obstacle-shorter_period = Ce bloc porte sur une période plus courte que celle demandée. Choisissez une période de sa durée, ou figez-le.
obstacle-missing_month = Ce bloc lit une colonne ou une table par mois, et les données n'en ont pas pour { $month }. Ajoutez le fichier qui la contient.
timing-follows = Suit la période du rapport : { $periods }.
timing-fixed = Figé sur { $periods }.
timing-timeless = Ne suit pas la période du rapport : il est recalculé tel quel.
timing-unclear = Sa période n'a pas été comprise, et il ne sera pas calculé. Figez-le, ou reposez la question en nommant un mois, un trimestre ou une année.
motion-same = { $step ->
        [1] le mois
        [3] le trimestre
        [6] le semestre
       *[other] l'année
    } du rapport
motion-previous = { $step ->
        [1] le mois précédent
        [3] le trimestre précédent
        [6] le semestre précédent
       *[other] l'année précédente
    }
motion-last-year = la même période un an plus tôt
motion-apart = la période à { $apart } mois de celle du rapport
motion-rolling = { $count } mois glissants
motion-to-date = le cumul depuis le début de l'année ou de l'exercice
motion-earlier-to-date = le même cumul, { $apart } mois plus tôt
motion-quarter-to-date = le cumul depuis le début du trimestre
motion-since = le cumul depuis le même début
back-to-report = Retour au rapport
report-title = Titre du rapport
block-title = Titre
block-text = Texte
block-up = Monter
block-down = Descendre
block-hold = Figer la période
block-release = Suivre la période du rapport
block-remove = Retirer
block-removed = Retiré : { $name }
add-text = Ajouter un texte
add-text-confirm = Ajouter
add-answer-hint = Un texte reste le même d'une édition à l'autre. Pour ajouter des chiffres, épinglez une réponse depuis une conversation.
delete-report = Supprimer ce rapport…
delete-report-confirm = Supprimer définitivement le rapport et ses éditions
error-no_report = Ce rapport, ce bloc ou cette édition n'existe pas, n'existe plus, ou appartient à quelqu'un d'autre.
error-too_many_reports = Vous avez déjà { $detail } rapports. Supprimez-en un d'abord.
error-too_many_blocks = Un rapport peut compter { $detail } blocs. Retirez-en un, ou créez un autre rapport.
error-too_many_runs = Ce rapport compte déjà { $detail } éditions. Supprimez-en d'abord.
error-text_too_long = Ce texte dépasse { $detail } caractères. Raccourcissez-le.
error-other_report_data = Cette réponse porte sur d'autres données que le rapport. Épinglez-la à un autre rapport.
error-bad_period = La période s'écrit 2026-12 pour un mois, 2026-T3 pour un trimestre, ou 2026.

## Working as a team

sign-in-with-provider = Se connecter avec le compte de l'organisation
sign-in-expired = Cette connexion a expiré, ou a été commencée dans un autre navigateur. Recommencez.
sign-in-refused = Le service de connexion ne vous a pas laissé entrer. Recommencez, ou demandez un accès à votre administrateur.
sign-in-unverified = Votre adresse e-mail n'est pas vérifiée auprès du service de connexion. Vérifiez-la, puis recommencez.
sign-in-failed = Le service de connexion ne répond pas comme prévu. Réessayez. Si cela dure, la cause est dans le journal du serveur.
signed-out-here = Votre session Causette est fermée.
sign-out-of-provider = Fermer aussi celle de l'organisation
back-home = Retour aux questions
back-plain = Retour
back-to-sharing = Retour au partage
the-operator = l'exploitant du serveur
a-colleague = un collègue
the-admins = les administrateurs
no-groups = Vous n'êtes dans aucun groupe.
your-groups = Vos groupes : { $groups }.
you-are-admin = Vous administrez ce serveur : vous voyez toutes les lignes de ses données et de celles qui sont partagées, et vous en relisez les réponses.
api-tokens = Jetons d'API
tokens-hint = Un programme qui a votre jeton agit avec vos droits. Un jeton est suspendu si vous ne vous connectez pas pendant 90 jours.
token-name = Usage du nouveau jeton
token-name-example = Classeur de suivi
create-token = Créer un jeton
token-made = Copiez ce jeton maintenant : il ne sera plus affiché.
revoke-token = Révoquer
share = Partager
share-data = Partager les données
share-with = Partager avec
share-with-password = Partager avec tous ceux qui ont le mot de passe
sharing-title = Partager « { $name } »
sharing-dataset = Vos collègues pourront interroger ces données. Leurs conversations restent les leurs, mais vous relirez les réponses douteuses.
sharing-report = Chacun verra ce rapport avec les chiffres de ses propres lignes. Les titres, les textes et les requêtes sont les mêmes pour tous.
sharing-conversation = Vos collègues liront vos questions et leurs requêtes, y compris celles à venir. Qui voit moins de lignes que vous obtient ses propres résultats, sans le commentaire.
sharing-needs-data = Seuls ceux qui ont aussi accès aux données verront des résultats.
sharing-admins = Une fois ces données partagées, les administrateurs peuvent aussi les ouvrir et en relire les réponses.
shared-with = Qui y a accès
shared-with-nobody = Personne d'autre que vous.
shared-hint = Ils le trouvent dans leur menu, à gauche. Un accès retiré cesse aussitôt.
shared-with-you = Partagées avec vous
audience-everyone = toutes les personnes connectées
audience-group = le groupe { $name }
audience-kind = Qui
audience-name = Adresse e-mail ou nom du groupe
audience-name-example = Par exemple : nord
kind-user = Une personne
kind-group = Un groupe
kind-everyone = Toutes les personnes connectées
grant-right = Droit
right-read = Lecture
right-edit = Modification
right-own = Propriétaire
edit-right-dataset = Qui peut modifier change les fichiers et les notes, et voit donc toutes les lignes.
edit-right-report = Qui peut modifier change les blocs, et produit le rapport pour tous ses lecteurs.
edit-right-conversation = Qui peut modifier pose ses questions dans cette conversation. Un lecteur la poursuit dans une copie.
revoke-grant = Retirer
revoke-grant-of = Retirer l'accès : { $people }
read-only-conversation = Conversation partagée par { $person }, en lecture.
continue-as-copy = Poursuivre dans une copie
onlookers-none = Cette conversation n'est pas partagée.
onlookers-readers = Cette conversation est lue par { $people }.
onlookers-reviewers = Une réponse marquée mauvaise, retenue ou douteuse est relue, avec sa question, par { $people }.
onlookers-traces = Les analystes voient vos questions et votre nom dans les traces.
restricted-data = Vous ne voyez qu'une partie des lignes de ces données.
restricted-rows = Calculé sur une partie des lignes, selon les règles d'accès.
retelling-run_again = Recalculé sur vos lignes, avec les données actuelles et sans le commentaire.
retelling-hidden = Cette réponse repose sur des données auxquelles vous n'avez pas accès. Demandez-le à leur propriétaire, ou reposez la question.
run-restricted = sur une partie des lignes, selon les règles d'accès
run-retold = recalculé sur vos lignes, avec les données actuelles
row-rules = Choisir les lignes de chacun
row-rules-title = Les lignes de chacun dans « { $name } »
row-rules-hint = Une règle montre à un groupe ou à une personne les lignes d'une table où une colonne a certaines valeurs. Elle vaut pour ceux avec qui ces données sont partagées en lecture.
table-whole = Tous les lecteurs voient cette table en entier.
table-ruled = Les autres lecteurs ne voient aucune ligne de cette table.
table-closed = Cette table n'a pas de règle, et aucun lecteur ne la voit.
close-table = La fermer
open-table = La montrer en entier
stray-rules = Règles sur des tables qui n'existent plus
rule-misfit = Cette règle ne correspond plus à { $table }, et ne montre rien. Remplacez-la.
rule-column = Nouvelle règle sur
choose-values = Choisir les valeurs
rule-values = Voit les lignes où « { $column } » vaut
typed-values = Une valeur par ligne, écrite comme dans les données
rule-also = Aussi dans { $table }, qui a la même colonne
add-rule = Ajouter la règle
remove-rule = Retirer
more-values = et { $number } de plus
view-as = Voir les données comme
rows-out-of = { $rows } sur { $total }
closed-to-them = fermée
reviews = Relecture
reviews-hint = Les réponses marquées mauvaises, retenues ou accompagnées d'un avertissement, sur les données dont vous avez la charge.
to-review = À relire
nothing-to-review = Aucune réponse n'attend de relecture.
more-to-review = Voir les suivantes
review-marked_wrong = Marquée mauvaise
review-withheld = Retenue
review-approval_failed = Requête approuvée en échec
review-caution = Avertissement
correct-answer = Corriger et approuver
dismiss-answer = Classer sans suite
correction-title = Corriger une réponse
approved-question = La question, compréhensible hors de sa conversation
approval-hint = Une fois approuvée, cette question reçoit cette requête, sans modèle, sur les lignes de celui qui la pose. Tous ceux qui lisent ces données pourront lire la question et la requête : n'y laissez rien de réservé.
try-queries = Essayer
tried-rows = Lignes obtenues sur toutes les données : { $number }
approve = Approuver
approved-by = Requête approuvée par { $person }
approved-on-data = Questions approuvées sur « { $name } »
withdraw-approval = Retirer
evaluation-file = Télécharger le fichier d'évaluation
warning-row_rules = Des tables n'ont pas de règle d'accès, et en demandent sans doute une.
error-forbidden = Votre accès ne permet pas cela. Demandez-le au propriétaire.
error-no_account = Il faut pour cela être connecté sous son nom. Le serveur a besoin de --oidc-issuer ou de --user-header.
error-no_token = Ce jeton n'existe pas. Il a peut-être déjà été révoqué.
error-too_many_tokens = Vous avez déjà { $detail } jetons. Révoquez-en un.
error-bad_grant = Indiquez une seule adresse ou un seul groupe. Pour toutes les personnes connectées, laissez le nom vide.
error-too_many_grants = Le partage est limité à { $detail } personnes et groupes. Partagez plutôt avec un groupe.
error-unknown_rule_column = Ces données n'ont pas de table ou de colonne « { $detail } » sur laquelle poser une règle. Rechargez la page.
error-no_rule_value = Une règle a besoin d'au moins une valeur. Choisissez-en une.
error-too_many_rule_values = Les règles sont limitées à { $detail } valeurs. Prenez une colonne qui en a moins.
error-too_many_approvals = { $detail } questions sont déjà approuvées. Retirez-en une.
error-no_query = La requête est vide. Écrivez-en une.
sharing-rules = { $count ->
    [0] Aucune règle : les lecteurs voient toutes les lignes.
    [one] Une règle limite les lignes que voient les lecteurs.
   *[other] { $number } règles limitent les lignes que voient les lecteurs.
}
block-hidden = Vous n'avez pas accès aux données de ce rapport. Demandez-le à leur propriétaire.
