//! The English lexicon. [`WordList`] says what each list is for.

use super::list::WordList::{self, *};

/// The words of a list, separated by spaces.
pub fn words(list: WordList) -> &'static str {
    match list {
        // Telling the language of a message
        CommonWord => {
            "the of and is are were what which how many much who when where why for with about my \
             our me you it that this show give list did does do hello hi thanks thank please same \
             average highest lowest by per from to"
        }
        ForeignWord => "",

        // What a message is for
        Courtesy => {
            "hello hi hey thanks thank you ok okay yes no bye goodbye how are is it going good \
             morning evening great perfect very much a lot and"
        }
        ThanksOrGreeting => "thanks thank hello",
        Request => {
            "what which who when where why how give show list plot rank compute tell want same"
        }
        And => "and",
        Continuation => "and same now only",
        ContinuationSecondWord => "about",
        BackReference => "that those same them then previous next",
        FirstPerson => "i my our we me remember",
        AsksQuantity => "many much",
        FollowUpFiller => "and what how about for in at on the same now then with",
        OptionalStem => "and about sam now then that when day ther",

        // Finding the data that a question names
        StopWord => "the an of in on at to is are was were what which did do does for with it i my",
        VagueStem => "hor highe lowes stron nam readi level day",
        QualifierStem => "max min total avera",
        DefiniteArticle => "the",
        SaintVariant => "st",
        Of => "of",
        BeforeStoredValue => "in at for of about and or",
        BeforeCapitalisedName => "in at for",

        // What a question asks of a column
        More => "",
        Less => "",
        High => "",
        Low => "",
        Highest => "highest largest biggest strongest",
        Lowest => "lowest smallest",
        When => "when",
        Which => "what which",
        WhichOrThe => "which what",
        DayOrDate => "date day",
        YearOrMonth => "year month",
        AsksCount => "many",
        AsksGroups => "each per",
        AsksAverage => "average mean",
        AsksSum => "total much",
        AtLeast => "least",
        Above => "over above more exceed exceeded",
        Below => "under below less",

        // Periods in a question
        Since => "since",
        After => "after",
        Before => "before",
        Between => "between",
        To => "to",
        BeforeThreshold => "than over under",
        LastYear => "last_year",
        ThisYear => "this_year",
        This => "this",
        CurrentPeriod => "month week",
        RelativeDate => "today yesterday last ago",

        // Numbers in a text
        OrdinalSuffix => "st nd rd th",
        Thousand => "k K thousand",
        TenThousand => "",
        Million => "M million millions",
        HundredMillion => "",
        Billion => "bn B billion billions",
        Trillion => "trillion",
        VagueNumber => "million millions billion",
        Per => "per",
        Percent => "percent pct",
        Degree => "degree degrees",
        Euro => "euro euros eur",

        // The words around a figure in an answer
        Approximately => "about around roughly nearly almost approximately approx circa",
        Than => "than",
        MoreBeforeThan => "more",
        LessBeforeThan => "less",
        Over => "over above",
        Under => "under below",
        BeforeDayOfMonth => "the from to and",
        BeforeRangeStart => "from between",
        RangeConnector => "to and",
        BeforeRangeBound => "to and since until through",
        Condition => {
            "more less least most above below over under between threshold exceeded exceeding"
        }
        NumberedThing => "code zone month quarter week category top",
        Negative => {
            "below minus less lower than colder cooler fell dropped drop down decrease difference \
             negative"
        }
        BeforeRank => "top rank number position place",
        BeforeTotalCount => "there total contains",
        YearUnit => "year years",
        TimesUnit => "times x",
        Ratio => "per ratio average",
        Mean => "average mean",
        Product => "each times",
        EarlierAnswer => "previously previous earlier",
        BeforeFinalName => "for at about",

        // Words in the name of a column
        CodeColumn => "id code zip postal ref reference num no tel phone",
        NonMeasureColumn => {
            "id code year month day date latitude longitude lat lon column zip key phone"
        }
        NonCategoryColumn => "id code ref email mail url phone address comment description column",
        AmountColumn => "amount total revenue sales",
        YearColumn => "year y yr decade",
        MonthColumn => "month m",
        OtherPeriodColumn => "quarter week day hour",
        DateColumn => "date",
        ImportedCodeColumn => "code account ref reference version pos position",
        UsualHeader => {
            "name id code type email mail city country label description title customer product \
             service category status address region question"
        }

        // Imported files
        DefaultSheetName => "sheet",
        FootnoteLabel => "source note",
        Total => "total totals subtotal",
        TotalSuffix => "",
        TotalQualifier => "sub grand general",
        AverageLabel => "average",
        AmbiguousTotal => "sum",
        AlwaysMissing => "null n/a (null) (blank)",
        SpreadsheetError => "#n/a #div/0! #value! #ref! #name? #num! #null!",
        MissingUnlessCode => "na",
        MissingUnlessText => "nan nat none nil n.a.",
        True => "true",
        False => "false",
        TraceAmount => "traces trace",
    }
}

/// The months, as they are written.
pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The abbreviations that are read for each month, folded and separated by spaces.
pub const MONTH_ABBREVIATIONS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "", "jun", "jul", "aug", "sep sept", "oct", "nov", "dec",
];

/// The numbers from two to ten.
pub const SMALL_NUMBERS: [&str; 9] = [
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];
