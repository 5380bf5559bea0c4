//! The names of the word lists, and what each is for.

use strum::VariantArray;

/// A list of words that play the same part in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum WordList {
    // Telling the language of a message
    /// Frequent words that belong to one language only.
    CommonWord,
    /// Frequent words of neighbouring languages, which French and English lack.
    ForeignWord,

    // What a message is for
    /// Every word that thanks and greetings are made of.
    Courtesy,
    /// Words that are enough to mark a message as thanks or a greeting.
    ThanksOrGreeting,
    /// Words that open a question or an order.
    Request,
    /// The conjunction "and".
    And,
    /// Words that open a follow-up question.
    Continuation,
    /// The second word of a follow-up such as "what about".
    ContinuationSecondWord,
    /// Words of a question that point to an earlier one.
    BackReference,
    /// Words with which people talk about themselves.
    FirstPerson,
    /// Words that ask how many or how much.
    AsksQuantity,
    /// Words that a follow-up can hold while only changing a value.
    FollowUpFiller,
    /// The word before what a result is broken down by.
    BeforeBreakdown,
    /// Pronouns and adverbs that stand for something in an earlier question.
    PointsBack,
    /// Words that open a request to change the previous result.
    OpensFollowUp,
    /// Phrases that announce another subject.
    NewSubject,
    /// Words that can stand for the thing that the previous answer named.
    ObjectPronoun,
    /// Words that add a value to those of the previous question.
    Adding,

    // Finding the data that a question names
    /// Grammatical words, which say nothing about the data.
    StopWord,
    /// Stems that describe any column as well as another.
    VagueStem,
    /// Articles that can open a name, as in « Le Havre ».
    DefiniteArticle,
    /// Other spellings of "saint" in a name.
    SaintVariant,
    /// The preposition "of".
    Of,
    /// Words after which a stored value is likely, even in lower case.
    BeforeStoredValue,
    /// Prepositions after which capitalised words are taken for a name.
    BeforeCapitalisedName,
    /// What makes an adjective of the name of a place.
    DemonymSuffix,
    /// The start of such an adjective, and its place, where no suffix leads from one to the other.
    IrregularDemonym,

    // What a question asks of a column
    /// The adverb that makes a superlative of `High` or `Low`.
    More,
    /// The adverb that makes the opposite superlative.
    Less,
    /// Adjectives for a large value.
    High,
    /// Adjectives for a small value.
    Low,
    /// One-word superlatives for the largest value.
    Highest,
    /// One-word superlatives for the smallest value.
    Lowest,
    /// The question word "when".
    When,
    /// The question word "which".
    Which,
    /// Question words that ask for one person, thing, place or day.
    AsksWhichOne,
    /// Those of them that no figure can answer.
    AsksWhichOfThem,
    /// The nouns of "which day" and "what date".
    DayOrDate,
    /// The nouns of "which year" and "which month".
    YearOrMonth,
    /// Words that ask for a count.
    AsksCount,
    /// Words that ask for one row per group.
    AsksGroups,
    /// Words that ask for an average.
    AsksAverage,
    /// Words and phrases before a lower bound that is included.
    AtLeast,
    /// Words before a lower bound that is excluded.
    Above,
    /// Words before an upper bound.
    Below,
    /// Words of a question that are never part of a stored value.
    QuestionWord,
    /// The conjunction "or".
    Or,
    /// Words that tell of something absent, beside those of `Negation`.
    Without,
    /// Words that ask for a share of a whole.
    AsksShare,
    /// Words that ask how a figure differs between two periods.
    Change,
    /// Words that ask for texts that hold another.
    PartOfText,
    /// Words that rank by themselves, beside English words in -est.
    Superlative,
    /// Phrases that count what the previous question was about.
    CountsAgain,
    /// Words that ask for rows in some order.
    Sorting,
    /// Words and phrases that ask for the size of a change.
    ByHowMuch,
    /// Words that ask for a sum, where the measure adds up.
    AsksTotal,
    /// Words and phrases that ask for one thing or one figure.
    AsksOne,
    /// Words that only bring in a condition.
    BeforeFilter,
    /// Words and phrases that ask for one mean, and not for a mean for each thing.
    OnAverage,
    /// Words and phrases that ask for a figure for each month.
    EachMonth,
    /// The same, for each quarter.
    EachQuarter,
    /// The same, for each year.
    EachYear,
    /// Words that ask for what a thing is called, and for no more.
    AsksName,
    /// Words of questions that may need a subquery or a window.
    Intricate,
    /// Words that ask about a single sale or visit, and not a total.
    OneEvent,
    /// Words that deny that there is any such thing.
    NoneAtAll,
    /// Words that may stand for a figure of zero.
    Zero,
    /// Words that leave no doubt that a share is wanted.
    AsksPercentage,
    /// Words that point to the date on which something ends.
    Ending,
    /// Words that ask for a length of time.
    Duration,
    /// Words for what came after the day that it was due.
    Late,
    /// Words for the money that sales bring in.
    Turnover,
    /// The « panier » of « panier moyen ».
    Basket,
    /// Words that make "how many" a sum of quantities.
    AsksUnits,
    /// Words before the length of a ranking.
    BeforeRankingLength,
    /// Words and phrases before an upper bound that is included.
    AtMost,
    /// Phrases after a lower bound that is included.
    OrMore,
    /// Phrases after an upper bound that is included.
    OrLess,
    /// The adjective of "greater than or equal to".
    Equal,
    /// The adverbs of English superlatives.
    MostOrLeast,

    // Periods in a question
    /// The preposition "since".
    Since,
    /// Saturday and Sunday.
    Weekend,
    /// Monday to Friday.
    WorkingDays,
    /// The preposition "after".
    After,
    /// The preposition "before".
    Before,
    /// The preposition "between".
    Between,
    /// The preposition of "2010 to 2015" and "sales to date".
    To,
    /// Words after which a number such as 2000 is an amount, and not a year.
    BeforeThreshold,
    /// Phrases for the year before this one.
    LastYear,
    /// Phrases for the current year. « Cette année » is left out: it often means that year.
    ThisYear,
    /// The determiner of "this month".
    This,
    /// Periods that depend on today's date when they follow `This`.
    CurrentPeriod,
    /// Words after which a season is a period.
    BeforeSeason,
    /// The season.
    Autumn,
    /// The season.
    Summer,
    /// The season.
    Spring,
    /// The season.
    Winter,
    /// Words whose meaning depends on today's date.
    RelativeDate,
    /// The word of « à partir de », after which a period is a lower bound.
    Starting,
    /// Words after which a period is an upper bound.
    Until,
    /// Words between the two ends of a range of periods.
    UpTo,
    /// The nouns for a year, in the singular too.
    OneYear,
    /// Phrases for the month or the quarter before today's.
    LastPeriod,
    /// The names of a company's own year.
    FiscalYear,
    /// The adjective of "the previous year".
    PreviousOne,
    /// Words for a period that runs from a fixed start to the present.
    ToDate,
    /// Words for a period of a fixed length that ends at the present.
    Rolling,
    /// The current day.
    Today,
    /// The day before it.
    Yesterday,
    /// Words that move a period back.
    Earlier,
    /// Words that move a period forward.
    Later,

    // Numbers in a text
    /// What follows the digits of a rank. Not folded.
    OrdinalSuffix,
    /// What multiplies the number before it by 10³. Not folded.
    Thousand,
    /// What multiplies the number before it by 10⁴. Not folded.
    TenThousand,
    /// What multiplies the number before it by 10⁶. Not folded.
    Million,
    /// What multiplies the number before it by 10⁸. Not folded.
    HundredMillion,
    /// What multiplies the number before it by 10⁹. Not folded.
    Billion,
    /// What multiplies the number before it by 10¹². Not folded.
    Trillion,
    /// Number words that are no figure by themselves, as in « des millions ».
    VagueNumber,
    /// The first word of "per cent".
    Per,
    /// The unit % in one word.
    Percent,
    /// The unit °.
    Degree,
    /// The unit €.
    Euro,

    // The words around a figure in an answer
    /// Words that say a figure is rounded.
    Approximately,
    /// The word between a comparative and its figure.
    Than,
    /// Comparatives that, with `Than`, put the true value above the figure.
    MoreBeforeThan,
    /// Comparatives that, with `Than`, put the true value below the figure.
    LessBeforeThan,
    /// Words that by themselves put the true value above the figure.
    Over,
    /// Words that by themselves put the true value below the figure.
    Under,
    /// Words after which a bare number can be a day, as in « du 3 au 14 août ».
    BeforeDayOfMonth,
    /// Words before the start of a range.
    BeforeRangeStart,
    /// Words between the two ends of a range.
    RangeConnector,
    /// Words that are enough to make the next figure one end of a period.
    BeforeRangeBound,
    /// Words of a sentence that states a bound.
    Condition,
    /// Nouns that a number identifies, as in "quarter 3".
    NumberedThing,
    /// Words with which a figure that has no sign can state a negative value.
    Negative,
    /// Words after which a number is a rank.
    BeforeRank,
    /// Words that claim a complete count, as in « il y a 20 villes ».
    BeforeTotalCount,
    /// The unit of a duration in years.
    YearUnit,
    /// The unit of a ratio, as in "3 times".
    TimesUnit,
    /// Words of a sentence that divides one figure by another.
    Ratio,
    /// Words of a sentence that averages several figures.
    Mean,
    /// Words of a sentence that multiplies two figures.
    Product,
    /// Words of an answer that point to an earlier one.
    EarlierAnswer,
    /// Words after which the last word of a text is a name, even in lower case.
    BeforeFinalName,

    // Units
    /// The unit $.
    Dollar,
    /// The unit £.
    Pound,
    /// The unit of a difference of percentages.
    Point,
    /// A hundredth of a currency.
    Cent,
    /// A thousandth of a second.
    Millisecond,
    /// A second.
    Second,
    /// A minute.
    Minute,
    /// An hour.
    Hour,
    /// After an hour of the day.
    HalfDay,
    /// A day.
    DayUnit,
    /// A week.
    WeekUnit,
    /// A month.
    MonthUnit,
    /// Three months.
    QuarterUnit,
    /// Six months.
    HalfYearUnit,
    /// A thousandth of a metre.
    Millimetre,
    /// A metre.
    Metre,
    /// A thousand metres.
    Kilometre,
    /// A mile.
    Mile,
    Knot,
    /// An inch.
    Inch,
    /// A gram.
    Gram,
    /// A kilogram.
    Kilogram,
    /// A hundred kilograms.
    Quintal,
    /// A thousand kilograms.
    Tonne,
    /// A litre.
    Litre,
    Hectolitre,
    Hectare,
    /// A byte.
    Byte,

    // What an answer says of the rows
    /// Words that start a new clause about the same row.
    ClauseBreak,
    /// Leads to a figure that follows from those before it.
    ThatIs,
    /// Words that start a new clause about another row.
    Contrast,
    /// Words before the row that another is compared with.
    Reference,
    /// Words that point to a row without naming it.
    OtherRow,
    /// The word that pairs two lists in order.
    Respectively,
    /// An attribute that counts each time its row is used, such as the seats of an aircraft.
    PerUseColumn,
    /// Before the size of a change.
    By,
    /// One of two equal parts.
    Half,
    /// The numerator of a fraction in words.
    One,
    Dozen,
    /// Opens a sentence that goes on about the subject of the one before.
    Pronoun,
    /// After a pronoun that stands for nothing, as in « il y a ».
    Impersonal,
    /// Speaks of an amount of money without naming it.
    Costly,
    /// Speaks of a year that does not start in January.
    Fiscal,
    /// Between the two numbers of a fraction in words.
    FractionBar,
    /// What a result is measured against.
    Target,
    /// Says how often, as "annual" does.
    Periodic,
    /// Before a limit that is not passed, as in "within 15 minutes".
    Within,
    /// Words before a figure that a ranking holds in spite of.
    Despite,
    /// Words for three times as much.
    Triple,
    /// Words for twice as much.
    Double,
    /// Words beside a value that is counted with the others.
    Including,
    /// Words that end a list, and turn to something else.
    Opposition,
    /// Words before the next row of a ranking.
    Precedes,
    /// Words for a total up to some point.
    SoFar,
    /// Words for the largest value.
    Peak,
    /// As in « 53 clients différents ».
    Distinct,
    /// All the rows but the one that is spoken of.
    Others,
    /// Three rows of a ranking.
    Trio,
    /// As in « toutes les régions reculent ».
    Every,
    /// The fraction.
    Third,
    /// The fraction.
    Fourth,
    /// As in « la seule région en baisse ».
    Only,
    /// Adjectives for what takes little time.
    Fast,
    /// Adjectives for what takes long.
    Slow,
    /// Verbs that make a comparative a change over time.
    Becomes,
    /// Words before the period in which something happened.
    During,
    /// Words after a count that say where it is, and not what it counts.
    BeforePlace,
    /// Words that say a trend has no exception.
    Steady,
    /// Words after a verb of movement that make it a comparison.
    Short,
    /// Words that call a percentage a share.
    Share,
    /// Words about all the rows, or one alone.
    All,
    /// Verbs before a threshold, in a sentence about all the rows or none.
    Reaches,
    /// Everyday adjectives that may also be stored values.
    Ordinary,
    /// Words for a rise that can also mean getting better, as a falling rate of faults does.
    Improves,
    /// Words that call a figure a sum.
    AddsUp,
    /// Words that limit a sentence to the rows that are listed.
    Listed,
    /// Words before the period that a rate is given for.
    PerUnit,
    /// Words for the sum of the rows so far.
    RunningTotal,
    /// Words that warn of a value with several spellings.
    Spelling,
    /// Words between a comparative and its threshold, as in « sous la barre des 30 ».
    ThresholdNoun,
    /// Words for a place in a ranking, which may be a high or a low value.
    Ahead,
    /// Words that rank rows by a ratio.
    Proportion,
    /// The word that is a superlative only after an article.
    Most,
    /// The preposition of "at least".
    At,
    /// Adjectives whose superlative is about time or distance, and not a measure.
    AboutOrder,
    /// Determiners that make a superlative, as in « son plus haut ».
    Possessive,
    /// Before a rank, as in « notre premier client ».
    Ours,
    /// Words before a ratio that has no unit.
    Multiplied,
    /// The word for a best or a worst value.
    Record,
    /// The prepositions of "on average" and "in total".
    BeforeAggregate,
    /// Words that add a detail about the same row.
    With,
    /// Verbs after which "up" and "down" are no direction.
    BeforeParticle,
    /// Words that, beside an ordinal, give a rank.
    RankNoun,
    /// Words that call a figure a difference, in no direction.
    Gap,
    /// Words before a whole, or before the rows that a figure covers.
    OutOf,
    /// The preposition before an earlier value, as in "up from 450".
    From,
    /// Words that deny what their clause says.
    Negation,
    /// Words of a clause that states no fact.
    Hypothesis,
    /// Words before a cause, which the rows need not show.
    Cause,
    /// Words for a value that grows over time.
    Rise,
    /// Words for a value that shrinks over time.
    Fall,
    /// Words for a value that is above another.
    Greater,
    /// Words for a value that is below another.
    Lesser,
    /// Words that put a row first.
    Leads,
    /// Words that put a row last.
    Trails,
    /// Words that end like a superlative, and are none.
    NotSuperlative,
    /// Words that limit a superlative to some of the rows, or make it one of several.
    Narrowing,
    /// The first rank.
    First,
    /// The last rank.
    Last,
    /// Words that, beside a number, mean the first rows.
    FirstSeveral,
    /// Words of a sentence that adds up the rows that it lists.
    Together,
    /// Words that call a figure a total.
    SumWord,
    /// Words that call a figure a mean.
    MeanWord,
    /// Words that call a figure a median.
    MedianWord,
    /// Words that call a figure a maximum.
    MaxWord,
    /// Words that call a figure a minimum.
    MinWord,
    /// Words before the name that a sentence gives as its answer.
    Copula,
    /// Words that warn of a period that is not whole.
    Incomplete,
    /// Words that warn of missing values.
    Unfilled,
    /// Words that warn of rows that a join lacks or repeats.
    Unmatched,
    /// Words before a value that a question leaves out.
    Excluding,

    // What a column's name says of its numbers
    /// It holds money.
    MoneyColumn,
    /// It counts things.
    CountColumn,
    /// It holds a ratio, whatever its other words say.
    RatioColumn,
    /// It holds a change, which is positive for a rise.
    ChangeColumn,
    /// It holds the gap between two amounts.
    DifferenceColumn,
    /// If it holds a quotient, people read that as a percentage.
    PercentageColumn,
    /// As a whole name, it holds a place in a ranking.
    RankColumn,
    /// As a whole name, its integers say which one, and not how many.
    NumberedColumn,
    /// It holds what one unit is worth, so a join is meant to repeat it.
    UnitRateColumn,
    /// It says what became of a row.
    StatusColumn,
    /// A date that is empty while a thing goes on.
    EndColumn,
    /// The date from which a customer, a product or an employee is on file.
    StartColumn,
    /// It holds a length of time, so that the `min` or the `s` that ends its name is a unit.
    DurationColumn,
    /// An answer may write its values in another language.
    TranslatedColumn,

    // Words in the name of a column
    /// Its integers are labels, to show without thousands separators.
    CodeColumn,
    /// Its numbers are not worth adding up.
    NonMeasureColumn,
    /// Its texts are not worth grouping by.
    NonCategoryColumn,
    /// It is likely to be the main measure of its table.
    AmountColumn,
    /// It holds the price of one item.
    PriceColumn,
    /// It holds a number of items.
    QuantityColumn,
    /// It holds what is in store, and not what was sold.
    StockColumn,
    /// It holds years.
    YearColumn,
    /// It holds the numbers of months.
    MonthColumn,
    /// It holds another part of a date or a time.
    OtherPeriodColumn,
    /// It holds dates.
    DateColumn,
    /// As a whole name in an imported file, it marks a column of codes.
    ImportedCodeColumn,
    /// It is common enough to tell a header from a first record.
    UsualHeader,
    /// Words of a column that holds the names of places.
    PlaceColumn,
    /// Words of a column that identifies a row.
    KeyColumn,
    /// The values of a column that is a flag.
    YesOrNo,
    /// Alone, it does not tell what it is of.
    VagueColumn,
    /// Words of a column by which people know a row.
    NameColumn,
    /// Words of a column that holds a person's first name.
    FirstNameColumn,

    // Imported files
    /// The names that spreadsheets give to new sheets, without their number.
    DefaultSheetName,
    /// Words that open a note under a table, as in "Source: ...".
    FootnoteLabel,
    /// Words that label a row of totals.
    Total,
    /// Endings that make any word a `Total`.
    TotalSuffix,
    /// Words beside a `Total` that do not name a group.
    TotalQualifier,
    /// Labels of a row of averages.
    AverageLabel,
    /// Labels that can be a total or a value: « Somme » is also a département.
    AmbiguousTotal,
    /// Labels of a row that describes the others, apart from their total and their mean.
    StatisticLabel,
    /// Words of the rows that follow the total of an invoice.
    ChargeLabel,
    /// Words that name the balance of an account.
    BalanceLabel,
    /// Words beside a `BalanceLabel` that make it an opening or a closing one.
    BalanceQualifier,
    /// What begins the label of a row that is part of the row above.
    OfWhich,
    /// Words of a column in which `07:30` is a duration, and not a time of day.
    LengthOfTime,
    /// Words of the columns of amounts in a ledger.
    LedgerColumn,
    /// Words of a column that most rows leave blank, so that its labels are not those of groups.
    OptionalColumn,
    /// Words that tell two amounts apart, such as net and gross.
    AmountQualifier,
    /// Words that tell two files of one shape apart, such as sales and purchases.
    OwnTable,
    /// Marks of a missing value in any column. Not folded.
    AlwaysMissing,
    /// What a spreadsheet shows for a formula that failed. Not folded.
    SpreadsheetError,
    /// Marks of a missing value that can also be a code. Not folded.
    MissingUnlessCode,
    /// Marks of a missing value among numbers or dates only. Not folded.
    MissingUnlessText,
    /// The boolean true.
    True,
    /// The boolean false.
    False,
    /// What a table shows for an amount too small to measure.
    TraceAmount,
}
