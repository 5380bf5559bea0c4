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
    /// Stems that the rewriting of a follow-up can drop or replace.
    OptionalStem,

    // Finding the data that a question names
    /// Grammatical words, which say nothing about the data.
    StopWord,
    /// Stems that describe any column as well as another.
    VagueStem,
    /// Stems that name a column only when no other word does, as in « la maximale ».
    QualifierStem,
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
    /// Words that pick one `YearOrMonth`, as in « quelle année » or « l'année ».
    WhichOrThe,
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
    /// Words that ask for a sum.
    AsksSum,
    /// Words and phrases before a lower bound that is included.
    AtLeast,
    /// Words before a lower bound that is excluded.
    Above,
    /// Words before an upper bound.
    Below,

    // Periods in a question
    /// The preposition "since".
    Since,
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
    /// Words whose meaning depends on today's date.
    RelativeDate,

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

    // Words in the name of a column
    /// Its integers are labels, to show without thousands separators.
    CodeColumn,
    /// Its numbers are not worth adding up.
    NonMeasureColumn,
    /// Its texts are not worth grouping by.
    NonCategoryColumn,
    /// It is likely to be the main measure of its table.
    AmountColumn,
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
