## The page

new-conversation = New conversation
conversations = Conversations
no-conversations = Your conversations will appear here.
close = Close
search = Search
no-match = No conversation matches.
today = Today
yesterday = Yesterday
this-week = The last seven days
earlier = Earlier
conversation-menu = Conversation options
title = Title
rename = Rename
download-markdown = Download as Markdown
print = Print
delete = Delete…
delete-confirm = Delete for good
saved-questions = Saved questions
unsave = Remove “{ $question }”
unsave-short = Remove from saved questions
saved-removed = Removed: { $question }
question-label = Your question
question-placeholder = Ask your question…
send = Send
stop = Stop
retry = Try again
welcome-title = What would you like to know?
welcome-tables = Your data: { $tables }.
starters = To begin
starter-count = How many rows does { $table } have?
starter-describe = What is in this data?
offline = Causette is not responding. Your text is still here: try again in a moment.
sending = Sending…
too-large = This text is too long to send. Shorten it.
draft-changed = This field was changed elsewhere while you were typing. It holds your text: saving it will replace the other.
technical-detail = Technical detail
missing-title = Page not found
missing-home = Go to the first page
undo = Undo

## The data panel

data = Data
preview = Preview
gaps = Good to know
column = Column
type = Type
unit = Unit
description = Description
date-range = from { $first } to { $last }
model = Model

## A turn

activity-waiting_for_model = Waiting for the model…
activity-waking_warehouse = The data warehouse is waking up. This can take a few minutes…
activity-queued = The model is answering another question. Yours is waiting its turn…
activity-thinking = Thinking…
activity-querying = Reading the data…
queries = { $count ->
    [0] no query
    [one] { $number } query
   *[other] { $number } queries
}
rows = { $count ->
    [one] { $number } row
   *[other] { $number } rows
}
unverified = unverified
unverified-hint = This figure is in no result. Do not rely on it.
origin-cell = Read from the query's result. Check that its filters fit your question.
origin-computed = Worked out from other figures of this answer.
origin-earlier = Repeated from an earlier answer.
basis-not_from_data = This answer is not drawn from the data: no query supports it.
basis-table = Here is the result.
statement-value = { $name }: { $value }
statement-nothing = No data matches this question.
substitution = “{ $written }” was read as “{ $stored }” ({ $column }).
filters = Filters applied
filters-none = No filter
filters-unknown = Filters: see the query
and = and
or = or
part-year = year
part-quarter = quarter
part-month = month
part-day = day
part-of = { $part } of { $column }
filter-part = for part of the calculation: { $filters }
filter-is = { $subject } = { $values }
filter-is_not = { $subject } ≠ { $values }
filter-below = { $subject } < { $values }
filter-at_most = { $subject } ≤ { $values }
filter-above = { $subject } > { $values }
filter-at_least = { $subject } ≥ { $values }
filter-between = { $subject } from { $first } to { $last }
filter-like = { $subject } is like { $values }
filter-is_missing = { $subject } is missing
filter-is_present = { $subject } is filled in
contradicted = contradicted
contradicted-hint = The result gives this figure for something else, or says the opposite. Do not rely on it.
origin-calculation = Calculation: { $calculation }
calculation-sum = sum of { $count } rows of the result
calculation-mean = mean of { $count } rows of the result
calculation-weighted_mean = weighted mean of { $count } rows of the result
calculation-weighted_sum = sum of { $count } rows of the result, each multiplied by its count
calculation-conversion = { $value }, in another unit
calculation-count = how many rows of the result are beyond the threshold
calculation-bound = the result gives { $value }
caution = Caution.
caution-rows = See the rows concerned
caution-rows-title = Rows concerned: { $check }
cautions-sheet = Cautions
doubtful-file = to check
quoted = “{ $text }”
caution-repeated-key = { $column } { $keys } is listed { $times ->
    [2] twice
   *[other] { $times } times
} in “{ $joined }”, so its rows of “{ $table }” are counted { $times ->
    [2] twice
   *[other] { $times } times
} ({ $effect }).
caution-repeated-keys = { $count } values of { $column } ({ $keys }) are listed several times in “{ $joined }”, so their rows of “{ $table }” are counted up to { $times } times ({ $effect }).
caution-repeated = The join with “{ $joined }” counts rows of “{ $table }” up to { $times } times ({ $effect }).
caution-dropped = { $count ->
    [one] { $column } { $keys } is missing from “{ $joined }”, so its
   *[other] { $count } values of { $column } ({ $keys }) are missing from “{ $joined }”, so their
} rows of “{ $table }” are not counted ({ $effect }).
caution-dropped-blank = The rows of “{ $table }” that have no { $column } are not counted ({ $effect }).
caution-missing = { $column } is missing in { $missing } out of { $all } ({ $share }%). This may distort the result.
caution-missing-in = For { $group }, { $column } is missing in { $missing } out of { $all } ({ $share }%). This may distort the result.
caution-excluded = The filter on { $column } also leaves out the rows where it is missing: { $missing } out of { $all }.
caution-partial-start = The data starts on { $day }, so the first period has only { $covered } of its { $days } days and cannot be compared with the others.
caution-partial-end = The data stops on { $day }, so the last period has only { $covered } of its { $days } days and cannot be compared with the others.
caution-ignored = The question mentions “{ $condition }”, but the query does not apply it.
caution-spellings = { $column } is also spelled { $spellings } in the data, which the filter overlooks ({ $effect }).
caution-split = One value, spelled in two ways, is counted in two rows: { $spellings }.
caution-date-bound = The filter stops at the very start of { $day }, so the rest of that day is not counted ({ $effect }).
caution-means = This is a mean of means: a group of size { $smallest } weighs as much in it as a group of size { $largest }.
caution-mean-of-rows = The mean of all the rows is { $mean }.
caution-direction = The result goes the other way from this sentence: “{ $passage }”.
caution-rank = The result gives another ranking than this sentence: “{ $passage }”.
caution-multiple = The result gives a smaller ratio than this sentence: “{ $passage }”.
caution-name = This sentence gives a name that is in no result: “{ $passage }”.
caution-uncertain-measure = The model was unsure what to calculate or show. Check that this is what you asked for, or make the question more precise.
caution-uncertain-filters = The model was unsure which rows to keep. Check the filters, or make the question more precise.
caution-uncertain-groups = The model was unsure how to group the rows. Check the table, or make the question more precise.
caution-uncertain-order = The model was unsure how to rank the rows. Check the criterion and its direction, or make the question more precise.
caution-uncertain-whole = This question is beyond the forms that the small model handles well. Have the query checked, or ask a simpler question.
checks-skipped = Checks not made: { $checks }
check-repeated_rows = rows counted several times
check-dropped_rows = rows left out
check-missing_values = missing values
check-partial_period = partial period
check-ignored_condition = ignored condition
check-other_spellings = other spellings
check-date_bound = last day lost
check-mean_of_means = mean of means
check-uncertain_query = uncertain query
suggestion = “{ $written }” is not in the data. Did you mean “{ $stored }” ({ $column })?
suggestion-accept = Yes, { $value }
suggestion-question = And for { $value }?
computed-sum = sum of { $columns }
computed-avg = average of { $columns }
computed-min = minimum of { $columns }
computed-max = maximum of { $columns }
computed-median = median of { $columns }
computed-count = number of rows with { $columns }
computed-distinct = number of different { $columns }
computed-rows = number of rows
computed-on-rows = calculation on the number of rows
computed-formula = calculation on { $columns }
computed-by = by { $groups }
computed-category = category
part-week = week
filter-ranks = { $count ->
    [one] first rank
   *[other] first { $number } ranks
}
filter-other = another condition
filter-other-on = condition on { $columns }
sent = What was sent to the model
sent-request = Request { $number }
sent-repeated = { $count ->
    [one] The message of the request before, then:
   *[other] The { $number } messages of the request before, then:
}
sent-raw = Exact content (JSON)
back = Back to the conversation
privacy-results = The model sees column names, the notes, a few sample rows and the results of its queries.
privacy-schema = The model sees column names, the notes and your messages, but no stored value.
switched-to-text = This model writes its tool calls as text, so Causette will use its guided mode for the next questions (--tool-calls text).
restated = Understood as: { $question }
step = Query { $number }
step-failed = failed
copy = Copy
copied = Copied
edit-sql = Edit the query
run-sql = Run
query-from-mcp = Query from an assistant
edited-query = Edited query
rate-up = Good answer
rate-down = Bad answer
comment = Any comment? (optional)
comment-send = Add
comment-update = Update
save = Save the question
saved = Question saved
save-as = The question, as it will show on the first page
save-confirm = Save
ask-again = Ask again
views = View
view-line = Line
view-bar = Bars
view-scatter = Points
view-none = Table
view-stacked_bar = Stacked
view-years = By year
view-heatmap = Heat map
view-waterfall = Waterfall
measure = Measure to draw
chart-truncated = Incomplete chart: it covers only the first { $number } rows of the result.
chart-limited = Limited to { $number } rows by the query.
partial-sort = This sorts only the { $number } rows that were kept, not all the data. For a true ranking, ask for one.
merged-whole = All
waterfall-rise = Rise
waterfall-fall = Fall
waterfall-total = Total
waterfall-sum = Total change
waterfall-sum-shown = Total of the changes shown
waterfall-end = End
multiple-thousand = k
multiple-million = M
multiple-billion = bn
quarter-letter = Q
yes = yes
no = no
missing-value = No value
name-avg = average { $subject }
name-min = minimum { $of }
name-max = maximum { $of }
name-median = median { $of }
name-count = count of { $of }
name-rank = rank
name-value = value
scope-for = for { $names }
scope-in = in { $period }
scope-in-quarter = in { $period }
scope-between = from { $first } to { $last }
scope-since = since { $first }
scope-until = until { $last }
next-questions = Next questions
next-period = And { $period }?
next-by = And by { $groups }?
type-text = text
type-integer = whole number
type-number = number
type-date = date
type-timestamp = date and time
type-time = time
type-duration = duration
type-boolean = yes or no
type-list = list
type-other = other
chart-against = { $y } against { $x }
function-avg = average
function-sum = total
function-min = minimum
function-max = maximum
function-median = median
function-count = count
function-year = year
function-quarter = quarter
function-month = month
function-day = day
download = Download
export-limit = An export holds the whole result, up to { $number } rows.
partial-file = incomplete
previous-page = Previous page
next-page = Next page
page-range = { $first }–{ $last } of { $rows }
result = Result
earlier-turns = Show earlier questions
latest-turns = Back to the latest questions
show-rows = Show the rows
result-above = The rows are shown above.
no-rows = Nothing matched.
rows-shown = Only the first { $number } rows are shown.
rows-truncated = The result was cut at { $number } rows: there are more.
limit-reached = The query limited itself to { $number } rows: there may be more.
cells-clipped = Very long cells are shortened.
excerpted = The model read only an excerpt of this result.
tokens = Tokens: { $input } read, { $output } written
trace = See the trace in Jaeger

## A turn with no answer

status-step_limit = I did not find the answer within the attempts allowed. Try rewording the question.
status-cancelled = Stopped.
status-interrupted = Causette stopped before this answer was finished.
status-failed = This question could not be answered.
query-timeout = The query took too long. Try again, or ask a narrower question.
failure-no_model = No model is available to answer.
failure-provider_down = The model cannot be reached just now. Your question is kept: you can try again.
failure-provider_busy = The model's provider is overloaded, or the quota is used up. Try again in a moment.
failure-provider_timeout = The model took too long to reply. You can try again.
failure-wrong_key = The model's provider refused the API key. Correct it, then restart Causette.
failure-request_rejected = The model's provider refused the request. Causette's settings need checking.
failure-context_overflow = The request is too long for this model. Begin a new conversation.
failure-content_filtered = The provider's content filter blocked this exchange. Try other words.
failure-output_limit = The answer was too long and was cut. Try a more precise question.
failure-model_confused = The model gave no usable reply. Try again, or reword the question.
failure-answer_withheld = This answer is withheld: the model stated figures that no query confirms. Try again, or reword the question.
failure-query_failed = This query could not be run.
failure-internal = Causette ran into an error. Your question is kept: you can try again.
query-error-column = This data has no column "{ $name }".
query-error-table = This data has no table "{ $name }".
query-error-syntax = The query is not written correctly.
query-error-conversion = A value is not of the expected type, such as a text taken for a number or a date.
query-error-memory = The query needs too much memory. Narrow it down.
query-error-timeout = The query took too long.
query-error-refused = Causette refused this query: it runs only one read at a time, and only on this data.
query-error-invalid = The query does not fit this data.
query-error-failed = The calculation failed on this data.
lookup-failed = The tables that were asked for could not be looked up.

## Requests that are turned down

error-not_found = This conversation or page does not exist, was deleted, or belongs to someone else.
error-empty_question = Write something.
error-question_too_long = The text is longer than { $detail } characters. Shorten it.
error-conversation_busy = A question is still being answered in this conversation. Wait for it, or stop it.
error-other_data = This conversation is about other data ({ $detail }). Begin a new one.
error-nothing_to_save = This answer rests on no query, so there is nothing to save.
error-too_many_saved = You have as many saved questions as are allowed. Remove one.
error-wording_taken = Another saved question is already worded "{ $detail }". Word this one differently.
error-unknown_host = This server does not go by that name. Its administrator must give it with --public-url.
error-cross_site = A page of another site may not send this request. Use Causette's own page.
error-query = The query could not be run again for the export. { $detail }
error-export_failed = The file could not be written. Check the server's disk space.
error-store_failed = Causette cannot read or save conversations right now. Try again in a moment. If it lasts, the server's log has the cause.

## The local model

setup-building = Building the local model's engine (about ten minutes, the first time)…
setup-installing = Installing Ollama…
setup-starting = Starting the local model…
setup-queued = Another Causette is preparing the model…
setup-downloading = Downloading { $model }…
setup-size = { $done } of { $total } GB
setup-converting = Preparing { $model } (a few minutes)…
setup-meanwhile = You can already ask a question: it will wait for the model.
setup-refresh = Refresh
setup-no-model = Causette needs a language model
setup-get-key = For a hosted model, set XAI_API_KEY and restart Causette. Keys are created at
setup-get-ollama = For a model on this machine, install Ollama and click Try again:
setup-failed = The local model could not start
weak-model = { $model } is a very small model, and is often wrong. For better answers, set XAI_API_KEY, or restart without --model.

## The terminal

chat-welcome = Ask your questions. Type exit, quit or q to leave.
chat-retry = Press Enter to try again.
chat-resume = To pick this up again: causette chat --conversation { $id }
ask-retry = Run the same command to try again.

## Data sets

datasets = Data sets
add-data = Upload a file
upload-files = Drop your files here, or choose them
upload-formats = CSV, Excel, OpenDocument, JSON, Parquet or SQLite, up to { $detail } MB. Several files can be joined.
upload-send = Upload
upload-sending = Sending…
upload-reading = Reading
upload-offline = The upload failed. Check the connection, then try again.
upload-local = The model runs on Causette's server: your data does not leave it.
upload-recipient = Your questions go to { $provider }. What may it see of this data?
share-schema = The structure only
share-results = The structure and some values
review-reading = Check the reading and describe the data
see-reading = See how the files were read
manage-data = Describe, update or delete this data
all-tables = { $count ->
    [one] See the table in detail
   *[other] See all { $number } tables in detail
}
all-columns = See its { $number } columns
more-tables = { $count ->
    [one] and one more table
   *[other] and { $number } more tables
}
more-remarks = { $count ->
    [one] And one more remark.
   *[other] And { $number } more remarks.
}
ask-about-data = Ask about this data
change-in-notes = To change this reading, set read_as, header_row or keep_totals in the --notes file.
tables = Tables
about-data = What the model should know
name = Name
description-example = Orders since 2020. The fiscal year starts on 1 April.
glossary = Glossary
glossary-hint = one term a line, then = and its meaning; indent any further lines by two spaces
glossary-example = Revenue = sum(amount)
table-description = What this table holds
read-as = Read as
read-guessed = Automatic
read-text = Text, as it is
read-decimal-comma = Number: 1.234,5
read-decimal-point = Number: 1,234.5
read-day-first = Date: day/month
read-month-first = Date: month/day
read-year-first = Date: year/month/day
header-row = Header row (0 for none)
totals = Rows of totals
totals-guessed = Automatic
totals-kept = Keep them
totals-dropped = Leave them all out
read-from = Read from
keep_blank_labels = Labels written once
keep_blank_labels-false = Copy them down
keep_blank_labels-true = Leave the blanks
keep_side_by_side = Tables side by side
keep_side_by_side-false = Separate them
keep_side_by_side-true = Read them as one
keep_apart = Files of the same shape
keep_apart-false = Stack this one with them
keep_apart-true = Keep this one apart
keep_renamed_columns = Renamed columns
keep_renamed_columns-false = Join them
keep_renamed_columns-true = Keep them apart
judged-rows = Rows that may be totals or summaries
row-guessed-kept = Automatic: kept
row-guessed-dropped = Automatic: left out
row-kept = Keep it
row-dropped = Leave it out
spellings-merge = Merge the spellings of { $name }
spellings-separate = Restore the spellings of { $name }
change-pending = This change has not been made yet. If you make it:
change-confirm = Make the change
change-cancel = Keep things as they are
change-undo = Undo the last change
loss-file = The file { $name } will be overwritten by the new one of the same name.
loss-notes = Your notes on { $name } will no longer apply. You can move them afterwards.
loss-saved-question = The saved question “{ $name }” will no longer run.
orphans = Notes that describe nothing
orphans-hint = These tables or columns are no longer in the data.
orphan-heir = Where to move the notes
orphan-move = Move the notes there
orphan-delete = Delete the notes
month-columns = Months as columns
months-as-columns = Leave them as columns
months-as-rows = One row for each month
files = Files
files-hint = Replacing a file keeps the descriptions and the saved questions.
kilobytes = { $number } kB
replace-file = Replace…
remove-file = Remove
add-files = Add files…
delete-data = Delete this data…
delete-data-hint = The files and the saved questions are erased. Conversations can still be read, with their results.
starter-total = What is the total { $measure }?
starter-by = What is the total { $measure } by { $category }?
starter-trend = Plot { $measure } month by month.
starter-top = Rank each { $category } by { $measure }.
starter-count-by = How many rows of { $table } for each { $category }?
step-list_tables = Tables listed: { $tables }
step-describe_tables = Tables looked up: { $tables }
error-bad_form = The form is incomplete. Reload the page, and send it again.
error-no_dataset = This data was deleted, or belongs to someone else.
error-uploads_off = This server does not take files.
error-no_file = Choose a file.
error-upload_too_large = A data set may not exceed { $detail } MB. Gzip the file, or send less of it.
error-uploads_full = The server has no room left for files. Delete a data set.
error-too_many_uploads = You have { $detail } data sets already. Delete one.
error-too_many_files = A data set may not have more than { $detail } files. Remove some, or join them.
error-last_file = A data set needs a file. Replace this one, or delete the whole.
error-notes_too_long = The descriptions are too long. Shorten them.
error-repeated_term = The glossary defines "{ $detail }" twice, so nothing was saved. Keep one of the two lines.
error-term_without_meaning = The glossary's line "{ $detail }" has no =, so nothing was saved. Add one, or indent the line by two spaces if it continues the one above.
error-changed_meanwhile = This field was changed elsewhere after the page was opened, and now reads "{ $detail }". Nothing was saved: save again to replace it with your text.
changed-meanwhile = This data was changed elsewhere after the page was opened, so nothing was changed. Check it, then try again.
form-saved = Saved
form-saving = Saving…
form-edited = Unsaved changes
file-removed = { $name } was removed.
warning-could_write = The account that reads the database could also write to it. Causette only reads, but a read-only account is safer.
warning-not_encrypted = The connection to the database is not encrypted.
warning-unlisted_schemas = Some of the database's tables could not be listed.
warning-no_samples = Some tables have no preview, to keep start-up short.
warning-outdated = The files have changed and cannot be read, so answers come from the earlier ones.
warning-orphaned_notes = The notes describe a table or a column that is not in the data.
error-upload_failed = The files could not be stored or read back. Check the server's disk.

## How a file was read

lines = { $count ->
    [one] line { $list }
   *[other] lines { $list }
}
remark-total_differs = { $sign ->
    [plus] { $subject }: the rows that were loaded add up to { $gap } more than the file's own total ({ $lines }: { $examples }).
   *[minus] { $subject }: the rows that were loaded add up to { $gap } less than the file's own total ({ $lines }: { $examples }).
}
remark-repeated_keys = { $count ->
    [one] { $subject }: { $examples } is listed more than once, so a join on it counts its rows twice.
   *[other] { $subject }: { $number } keys are listed more than once, so a join on them counts their rows twice ({ $examples }).
}
remark-unmatched_keys = { $count ->
    [one] { $subject }: { $examples } has no match, so a join leaves its rows out.
   *[other] { $subject }: { $number } keys have no match, so a join leaves their rows out ({ $examples }).
}
remark-spellings = { $count ->
    [one] { $subject }: one label has several spellings ({ $examples }).
   *[other] { $subject }: { $number } labels have several spellings, such as { $examples }.
}
remark-merged_spellings = { $subject }: other spellings ({ $number }) were replaced by the most frequent one: { $examples }.
remark-shared_rows = { $count ->
    [one] One row is in several files or sheets, such as { $examples }. It was kept in each.
   *[other] { $number } rows are in several files or sheets, such as { $examples }. They were kept in each.
}
remark-missing_months = { $count ->
    [one] One month is missing: { $examples }.
   *[other] { $number } months are missing, including { $examples }.
}
remark-joined_columns = { $subject } is called { $examples } in some files or sheets ({ $number }). They were joined, since they have the same place and type.
remark-partial_column = { $subject } is absent from some files or sheets ({ $number }), and is empty for their rows: { $examples }.
remark-mixed_offsets = { $subject } mixes time zones. Each time is that of its own clock, so they cannot be subtracted from each other.
remark-group_rows = { $count ->
    [one] One row is the sum of a group of others, and was left out so that nothing counts twice ({ $lines }: { $examples }).
   *[other] { $number } rows are sums of groups of others, and were left out so that nothing counts twice ({ $lines }: { $examples }).
}
remark-summaries = { $count ->
    [one] One summary row, such as a mean, a tax or a balance, was left out ({ $lines }: { $examples }).
   *[other] { $number } summary rows, such as means, taxes or balances, were left out ({ $lines }: { $examples }).
}
remark-headings = Section headings ({ $number }) are not rows. Their names were given to the rows under them ({ $lines }: { $examples }).
remark-stacked = { $number } files or sheets of the same shape make this table. The column { $subject } says where each row came from.
remark-filled_down = { $subject }: labels that are written once were copied to the blank cells under them ({ $number } in all, { $lines }).
remark-side_by_side = Tables that are side by side were loaded apart: { $subject }.
remark-three_row_header = Header on three rows, which were joined ({ $lines }).
remark-total_agrees = { $subject }: the rows that were loaded add up to the file's own total ({ $lines }: { $examples }).
remark-totals_agree = Files or sheets whose rows add up to their own total: { $number } of { $subject }.
remark-levels = The names of the groups are in added columns: { $examples }.
remark-offsets = { $subject }: times keep the clock time that they were written with, without their offset from UTC.
remark-months = { $subject }: each month was read as the date of its first day.
remark-compact_dates = { $subject }: numbers such as 20240131 were read as dates.
remark-durations = { $subject }: durations were read as hours, so 1:30 is 1.5.
remark-fractions = { $subject }: percentages are fractions, so 12.5% is 0.125.
remark-title_unit = The title gives the unit { $examples }, which was taken for that of { $subject }.
remark-typed_texts = Stored as text, and read as numbers or dates: { $subject }.
remark-maybe_day_first = { $subject }: dates such as { $examples } are ambiguous. They were read day first, then month.
remark-maybe_month_first = { $subject }: dates such as { $examples } are ambiguous. They were read month first, then day.
remark-maybe_fraction = { $subject }: { $examples } is ambiguous. It was read as a decimal number, not as thousands.
remark-maybe_thousands = { $subject }: { $examples } is ambiguous. It was read as thousands, not as a decimal number.
remark-maybe_totals = { $count ->
    [one] One row may be a total, but could as well be data, so it was kept ({ $lines }: { $examples }).
   *[other] { $number } rows may be totals, but could as well be data, so they were kept ({ $lines }: { $examples }).
}
remark-partial_rows = Some rows ({ $number }) are part of the row above them, so a sum counts them twice. They were kept ({ $lines }: { $examples }).
remark-maybe_header = The header was taken from { $lines }, although it holds a value: { $examples }.
remark-assumed_header = The header was taken from { $lines }, which looks like the other rows: { $examples }.
remark-maybe_encoding = The file was read as { $subject }, which gives odd words ({ $examples }). Save it as UTF-8.
remark-merged_numbers = Numbers merged in the first column were copied to each of their rows ({ $lines }: { $examples }). Do not add them up.
remark-merged_amounts = Merged numbers are on the first of their rows only ({ $lines }: { $examples }).
remark-one_record = The file is one nested object, and gives one row. A list of objects would give a row for each.
remark-no_header = No header: the first row is read as data, and the columns are numbered.
remark-excel_dates = { $subject }: numbers ({ $number }) were read as Excel dates.
remark-two_digit_years = { $subject }: two-digit years were read as 1950 to 2049 ({ $examples }). Check that the year is indeed in that place.
remark-mixed_marks = { $subject } mixes decimal points and decimal commas. Both were read.
remark-mixed_units = { $subject } mixes units ({ $examples }), so it stays text.
remark-some_percents = { $subject }: only some values ({ $number }) have a % sign. 50% was read as 50, and the others as they are.
remark-mixed_types = { $subject } mixes text and numbers, so all of it was kept as text.
remark-mostly_numbers = { $subject } holds mostly numbers, but stays text because of { $examples } ({ $lines }).
remark-mostly_dates = { $subject } holds mostly dates, but not all valid or in one order, so it stays text.
remark-doubled_mark = { $subject }: in numbers such as { $examples } ({ $number } in all), the last comma was read as the decimal mark, and the others as thousands.
remark-long_rows = { $count ->
    [one] One row has more cells than the header ({ $lines }), so its values may be shifted.
   *[other] { $number } rows have more cells than the header ({ $lines }), so their values may be shifted.
}
remark-short_rows = { $count ->
    [one] One row has fewer cells than the header ({ $lines }); the last ones are empty.
   *[other] { $number } rows have fewer cells than the header ({ $lines }); the last ones are empty.
}
remark-rows_in_cell = A quoted cell seems to hold whole rows ({ $lines }). Check the quotes.
remark-strays = { $count ->
    [one] { $subject }: 1 cell is not of its column's type, and was left empty ({ $examples }, { $lines }).
   *[other] { $subject }: { $number } cells are not of their column's type, and were left empty ({ $examples }; { $lines }).
}
remark-unsaved_formulas = Formulas ({ $number }) have no saved value, and are empty ({ $lines }). Open the workbook, and save it.
remark-error_cells = { $count ->
    [one] 1 cell holds an error, and was left empty ({ $examples }, { $lines }).
   *[other] { $number } cells hold an error, and were left empty ({ $examples }; { $lines }).
}
remark-bad_bytes = Some characters ({ $number }) are not { $subject }: check the accents.
remark-totals = { $count ->
    [one] One row of totals was left out, so that nothing counts twice ({ $lines }: { $examples }).
   *[other] { $number } rows of totals were left out, so that nothing counts twice ({ $lines }).
}
remark-unproven_totals = { $count ->
    [one] One row was left out as a total, although it is not the sum of those above ({ $lines }: { $examples }).
   *[other] { $number } rows were left out as totals, although they are not sums of those above ({ $lines }: { $examples }).
}
remark-blank_texts = { $subject }: texts that are empty or like "null" ({ $number }) were read as missing values.
remark-titles = { $count ->
    [one] One title row was left out ({ $lines }: { $examples }).
   *[other] { $number } title rows were left out ({ $lines }: { $examples }).
}
remark-footers = { $count ->
    [one] One note or footer was left out ({ $lines }: { $examples }).
   *[other] { $number } rows of notes or footers were left out ({ $lines }: { $examples }).
}
remark-repeated_headers = The header is repeated, and its repeats were left out ({ $lines }).
remark-other_keys = The table is the list { $subject }. The other keys ({ $number }) were left out: { $examples }.
remark-no_table = The sheet { $subject } holds prose and no table, so it was not loaded.
remark-skipped_file = This file was not loaded: it is empty, or not a data file.
remark-skipped_table = { $subject } could not be read: { $examples }.
remark-hidden_rows = { $count ->
    [one] One hidden row was loaded like the others.
   *[other] { $number } hidden rows were loaded like the others.
}
remark-hidden_sheet = The sheet { $subject } is hidden, and was loaded.
remark-second_table = Another table begins at { $lines }, and is loaded on its own.
remark-renamed_table = The name { $subject } was taken.
remark-header = Header on { $lines }.
remark-two_row_header = Header on two rows, which were joined ({ $lines }).
remark-renamed_columns = Blank or repeated column names were replaced: { $examples }.
remark-merged_cells = Merged cells ({ $number }) were copied to each of their rows.
remark-empty_rows = { $count ->
    [one] One empty row was skipped.
   *[other] { $number } empty rows were skipped.
}
remark-missing_marks = Read as a missing value ({ $number } in all): { $examples }.
remark-decimal_comma = Decimal commas: { $subject }.
remark-day_first = { $subject }: dates read day first.
remark-month_first = { $subject }: dates read month first.
remark-unit = { $subject }: the sign { $examples } was taken off, and is the unit. The numbers are unchanged.
remark-codes = { $subject }: codes kept as text, with their leading zeros.
remark-month_columns = { $number } columns are months. They can be turned into one row for each month.
remark-unpivoted = { $number } columns of months became rows (mois, valeur), with no column of totals.

## Data that cannot be loaded

load-unreadable = { $file } cannot be read ({ $detail }). Check its path and its permissions.
load-empty = { $file } is empty. Export it again.
load-unknown_format = { $file } is not a known kind of data file. Save it as CSV or xlsx; if it is an archive, unpack it.
load-not_text = { $file } is neither a known kind of data file nor readable text. If it is text, save it as UTF-8, or name its encoding in the notes, as in encoding = "utf-16le". Otherwise, save it as CSV or xlsx; if it is an archive, unpack it.
load-markup = { $file } is an HTML page or XML. Open it in a spreadsheet, and save it as xlsx or CSV.
load-damaged = { $file } is damaged or incomplete ({ $detail }). Export it again.
load-password = { $file } has a password. Save a copy without one.
load-unclosed_quote = { $file }: line { $detail } opens a quote that is not closed, and the next lines would be lost. Close it, or remove it.
load-no_tables = { $file } holds no table. Choose another file.
load-unknown_table = There is no table { $file }: check --tables. The tables are: { $detail }.
load-bad_choice = { $file } cannot be read with { $detail }. Change that choice, or remove it.
load-out_of_memory = { $file } does not fit in the memory limit. Raise --memory-limit, or put the data in a DuckDB file, which --data opens in place without loading it.
load-too_large_unpacked = Once unpacked, { $file } is larger than { $detail }. Send less of it, or split it.
load-too_many_columns = { $file } has more than { $detail } columns. Remove those that are not needed.
load-duckdb_upload = { $file } is a DuckDB database, which can hold code and is not accepted here. Export its tables as Parquet, or open it with --data.
load-engine = The data { $file } could not be loaded ({ $detail }). Try again.
load-failed = { $file } could not be read. Try again, or export it again.
load-damaged-plainly = { $file } is damaged or incomplete. Export it again.
load-bad-header-row = { $file } cannot be read with that header row. Give another, or leave the field empty.

## Access and limits

password = Password
sign-in = Sign in
sign-out = Sign out
forget-warning = You are signed out. Your conversations and files stay with this browser: the next person to sign in on it will see them.
forget = Forget this browser…
forget-hint = Its conversations, reports, files and saved questions are deleted from the server.
forgotten = This browser has been forgotten, and its data deleted.
forget-too-late = To forget this browser, sign in, then sign out again.
wrong-password = That is not the password.
signed-out = You are signed out. Reload the page to sign in again: your text will be kept.
sign-in-by-proxy = Come in through your organisation's sign-in address. If you did, --trusted-proxies needs checking.
sign-in-closed = This server serves its API only. To open this page, set CAUSETTE_PASSWORD, --oidc-issuer or --user-header.
error-rate_limited = You have asked more than { $detail } questions in a minute. Wait a little.
error-too_busy = Causette is answering too many questions. Try again in a moment.
error-budget_spent = Today's budget is spent; it is renewed at midnight UTC. Saved questions still work.
error-too_many_attempts = Too many attempts. Wait a minute.
error-shutting_down = Causette is restarting. Try again in a moment.

## Definitions

agreed-definition = { $count ->
        [one] Agreed definition
       *[other] Agreed definitions
    }: { $names }
caution-other-definition = The question names "{ $metric }", whose agreed definition is { $sql }. The query computes something else.
check-other_definition = another definition
definitions = Agreed definitions
fiscal-year-starts = First month of the fiscal year
fiscal-none = not set
metrics-hint = A question that names a metric is given its formula. To remove one, empty its names and its formula.
new-metric = New metric
metric_names = Names, separated by commas
metric_names-example = margin, gross margin
metric_table = Table
metric_sql = Formula
metric_sql-example = sum(amount) - sum(cost)
metric_unit = Unit
metric_unit-example = €
joins = Joins between tables
joins-hint = one on each line, besides those that Causette finds
joins-example = sales.customer = customers.id
error-bad_definition = { $kind ->
        [join] The join
        [term] The term
       *[metric] The metric
    } "{ $name }" is refused, and nothing was saved: { $fault }
definition-no_table = there is no table "{ $name }". Check its name.
definition-no_column = there is no column "{ $name }". Check its name, and put it in double quotes if it has a space.
definition-not_an_expression = its formula cannot be read. Write it like sum(amount) - sum(cost), with double quotes around any name that has a space.
definition-not_one_number = its formula does not give one number for the whole table. Use sum, count or avg.
definition-not_a_join = write it like sales.customer = customers.id, with double quotes around any name that has a space.
definition-no_match = no row of one table matches a row of the other. Check the two columns.
definition-name_taken = the metric "{ $name }" has one of its names already.
definition-fails = it fails on the data.
warning-bad_definition = A definition does not fit the data. Correct it so that it can be used.
loss-definition = The definition "{ $name }" will no longer work.

## Breaking down a change

why = Why?
why-more = Other changes
change = { $measure }: { $before } → { $after }
why-question = What explains this change? { $change }
why-title = { $measure }: the change by { $label }
why-change = Change
why-effect = Effect
why-share = Share of the change
why-weight = Weight
why-points = pt
why-missing = (missing)
why-others = All the others
why-summary = The figure goes from { $before } ({ $first }) to { $after } ({ $last }), a change of { $change }. { $count ->
        [0] No value stands out: each contributes about as much as it weighs.
       *[other] What counts most in this change, for its weight:
    }
why-cause = { $label } **{ $value }**: { $effect }, or { $share } of the change for a weight of { $weight }
error-unexplained = This change cannot be broken down: its rows have no label in both periods, or the data has changed. Ask the question again.

## Reports

reports = Reports
pin = Pin to a report
pin-to = Pin to
pinned-to = Pinned to
new-report = Title of a new report
new-report-example = Monthly committee
create-report = Create and pin
run-period = Period
run-report = Run the report
edit-report = Edit
print-report = Print or PDF
report-empty = This report is empty. Ask a question, then pin its answer.
report-not-run = This report has not been run yet. It will have:
run-made = Run on { $moment }
run-data-until = data up to { $day }
run-past-data = The data stops on { $day }, before the period of this report.
run-data-changed = The data has changed since ({ $tables }). Run the report to see it; this run is kept.
run-report-changed = The report has been edited since this run.
run-history = Runs
delete-run = Delete this run…
delete-run-confirm = Delete this run for good
block-running = Running…
block-periods = { $periods }
block-fixed = { $periods } · held fixed
block-as-pinned = Held fixed
block-failed = This block could not be run. { $cause }
block-not-run = This block has no result: the run was interrupted, or is past its retention period. Run the report again.
no-commentary = No commentary: the model did not answer.
obstacle-unclear_period = This block cannot be moved to this period with certainty. Hold it fixed, or ask the question for this period and pin the answer.
obstacle-shorter_period = This block is about a shorter period than the one asked for. Choose a period of its length, or hold it fixed.
obstacle-missing_month = This block reads a column or a table for each month, and the data has none for { $month }. Add the file that has it.
timing-follows = Follows the report's period: { $periods }.
timing-fixed = Held fixed on { $periods }.
timing-timeless = Does not follow the report's period: it is run as it is.
timing-unclear = Its period was not understood, so it will not run. Hold it fixed, or ask the question again and name a month, a quarter or a year.
motion-same = the report's { $step ->
        [1] month
        [3] quarter
        [6] half
       *[other] year
    }
motion-previous = the { $step ->
        [1] month
        [3] quarter
        [6] half
       *[other] year
    } before
motion-last-year = the same period a year earlier
motion-apart = the period { $apart } months from the report's
motion-rolling = { $count } rolling months
motion-to-date = the year to date
motion-earlier-to-date = the same year to date, { $apart } months earlier
motion-quarter-to-date = the quarter to date
motion-since = everything since the same start
back-to-report = Back to the report
report-title = Title of the report
block-title = Title
block-text = Text
block-up = Move up
block-down = Move down
block-hold = Hold fixed
block-release = Follow the report's period
block-remove = Remove
block-removed = Removed: { $name }
add-text = Add a text
add-text-confirm = Add
add-answer-hint = A text stays the same in every run. To add figures, pin an answer from a conversation.
delete-report = Delete this report…
delete-report-confirm = Delete the report and its runs for good
error-no_report = This report, block or run does not exist, was deleted, or is someone else's.
error-too_many_reports = You have { $detail } reports already. Delete one first.
error-too_many_blocks = A report may have { $detail } blocks. Remove one, or start another report.
error-too_many_runs = This report has { $detail } runs already. Delete some first.
error-text_too_long = This text is longer than { $detail } characters. Shorten it.
error-other_report_data = This answer is about other data than the report. Pin it to another report.
error-bad_period = Write the period as 2026-12 for a month, 2026-Q3 for a quarter, or 2026.

## Working as a team

sign-in-with-provider = Sign in with your organisation's account
sign-in-expired = This sign-in has expired, or was begun in another browser. Start again.
sign-in-refused = The sign-in service did not let you in. Start again, or ask your administrator for access.
sign-in-unverified = The sign-in service has not verified your e-mail address. Verify it, then start again.
sign-in-failed = The sign-in service is not answering as it should. Try again. If it lasts, the server's log has the cause.
signed-out-here = You are signed out of Causette.
sign-out-of-provider = Sign out of your organisation's account too
back-home = Back to the questions
back-plain = Back
back-to-sharing = Back to sharing
the-operator = the server's operator
a-colleague = a colleague
the-admins = the administrators
no-groups = You are in no group.
your-groups = Your groups: { $groups }.
you-are-admin = You administer this server: you see every row of its data and of the data that is shared, and you review the answers on them.
api-tokens = API tokens
tokens-hint = A program that has your token acts with your rights. A token is suspended if you do not sign in for 90 days.
token-name = What the new token is for
token-name-example = Monthly workbook
create-token = Create a token
token-made = Copy this token now: it will not be shown again.
revoke-token = Revoke
share = Share
share-data = Share the data
share-with = Share with
share-with-password = Share with everyone who has the password
sharing-title = Share “{ $name }”
sharing-dataset = Your colleagues will be able to ask about this data. Their conversations stay their own, but you will review the doubtful answers.
sharing-report = Each person will see this report with the figures of their own rows. Its titles, texts and queries are the same for everyone.
sharing-conversation = Your colleagues will read your questions and their queries, including those to come. Anyone who sees fewer rows than you gets their own results, without the commentary.
sharing-needs-data = Only those who also have access to the data will see results.
sharing-admins = Once this data is shared, the administrators can also open it and review the answers on it.
shared-with = Who has access
shared-with-nobody = Nobody but you.
shared-hint = They find it in their menu, on the left. Access that is taken back ends at once.
shared-with-you = Shared with you
audience-everyone = everyone who is signed in
audience-group = the group { $name }
audience-kind = Who
audience-name = E-mail address or group name
audience-name-example = For example: north
kind-user = A person
kind-group = A group
kind-everyone = Everyone who is signed in
grant-right = Right
right-read = Read
right-edit = Edit
right-own = Owner
edit-right-dataset = Whoever can edit changes the files and the notes, and so sees every row.
edit-right-report = Whoever can edit changes the blocks, and runs the report for all its readers.
edit-right-conversation = Whoever can edit asks in this very conversation. A reader goes on with it in a copy.
revoke-grant = Take back
revoke-grant-of = Take back access: { $people }
read-only-conversation = { $person } has shared this conversation for reading.
continue-as-copy = Continue in a copy
onlookers-none = This conversation is not shared.
onlookers-readers = This conversation can be read by { $people }.
onlookers-reviewers = An answer that is marked wrong, withheld or in doubt is reviewed, with its question, by { $people }.
onlookers-traces = Analysts see your questions and your name in the traces.
restricted-data = You see only some of the rows of this data.
restricted-rows = Computed on some of the rows only, under the row rules.
retelling-run_again = Run again on your rows, with today's data and without the commentary.
retelling-hidden = This answer rests on data that you have no access to. Ask its owner for access, or ask the question again.
run-restricted = on some of the rows only, under the row rules
run-retold = run again on your rows, with today's data
row-rules = Choose each person's rows
row-rules-title = Each person's rows in “{ $name }”
row-rules-hint = A rule shows a group or a person the rows of a table in which a column has certain values. It applies to those with whom this data is shared for reading.
table-whole = Every reader sees this table whole.
table-ruled = Other readers see no row of this table.
table-closed = This table has no rule, and no reader sees it.
close-table = Close it
open-table = Show it whole
stray-rules = Rules on tables that no longer exist
rule-misfit = This rule no longer fits { $table }, and shows nothing. Replace it.
rule-column = New rule on
choose-values = Choose the values
rule-values = Sees the rows in which “{ $column }” is
typed-values = One value on each line, written as in the data
rule-also = In { $table } too, which has the same column
add-rule = Add the rule
remove-rule = Remove
more-values = and { $number } more
view-as = View the data as
rows-out-of = { $rows } of { $total }
closed-to-them = closed
reviews = Review
reviews-hint = The answers that were marked wrong, withheld or given a caution, on the data that you look after.
to-review = To review
nothing-to-review = No answer awaits review.
more-to-review = See the next ones
review-marked_wrong = Marked wrong
review-withheld = Withheld
review-approval_failed = Approved query failed
review-caution = Caution
correct-answer = Correct and approve
dismiss-answer = Dismiss
correction-title = Correct an answer
approved-question = The question, in words that need no conversation
approval-hint = Once approved, this question gets this query, with no model, on the rows of whoever asks it. Everyone who reads this data will be able to read the question and the query, so leave nothing restricted in them.
try-queries = Try
tried-rows = Rows found in all the data: { $number }
approve = Approve
approved-by = Query approved by { $person }
approved-on-data = Approved questions about “{ $name }”
withdraw-approval = Withdraw
evaluation-file = Download the evaluation file
warning-row_rules = Some tables have no row rule, and probably need one.
error-forbidden = Your access does not allow that. Ask the owner.
error-no_account = That takes signing in by name. The server needs --oidc-issuer or --user-header.
error-no_token = There is no such token. It may have been revoked already.
error-too_many_tokens = You have { $detail } tokens already. Revoke one.
error-bad_grant = Give one address or one group. For everyone who is signed in, leave the name empty.
error-too_many_grants = Sharing is limited to { $detail } people and groups. Share with a group instead.
error-unknown_rule_column = This data has no table or column “{ $detail }” that a rule can be on. Reload the page.
error-no_rule_value = A rule needs at least one value. Choose one.
error-too_many_rule_values = The rules are limited to { $detail } values. Use a column that has fewer.
error-too_many_approvals = { $detail } questions are approved already. Withdraw one.
error-no_query = The query is empty. Write one.
sharing-rules = { $count ->
    [0] There is no rule, so readers see every row.
    [one] One rule limits the rows that readers see.
   *[other] { $number } rules limit the rows that readers see.
}
block-hidden = You have no access to this report's data. Ask its owner for it.
