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
            "what which who when where why how give show list plot rank compute tell want same \
             find"
        }
        And => "and",
        Continuation => "and same now only",
        ContinuationSecondWord => "about",
        BackReference => "that those same them then previous next this",
        FirstPerson => "i my our we me remember",
        AsksQuantity => "many much",
        FollowUpFiller => "and what how about for in at on the same now then with instead",
        BeforeBreakdown => "by per each",
        PointsBack => {
            "it its they their theirs these he she him his her ones also too just instead well \
             else other others either results remaining rest among one"
        }
        OpensFollowUp => {
            "sort order add include exclude remove keep combine break by but so then without \
             except"
        }
        NewSubject => "another_question new_question something_else",
        ObjectPronoun => "it its he she him his her this that their they",
        Adding => "add also include combine plus",

        // Finding the data that a question names
        StopWord => "the an of in on at to is are was were what which did do does for with it i my",
        VagueStem => "hor highe lowes stron nam readi level day",
        DefiniteArticle => "the",
        SaintVariant => "st",
        Of => "of",
        BeforeStoredValue => "in at for of about and or",
        DemonymSuffix => "",
        IrregularDemonym => "",
        BeforeCapitalisedName => "in at for",

        // What a question asks of a column
        More => "",
        Less => "",
        High => "expensive costly",
        Low => "",
        Highest => "highest largest biggest strongest costliest dearest priciest longest",
        Lowest => "lowest smallest cheapest shortest",
        When => "when",
        Which => "what which",
        AsksWhichOne => "who which when where",
        AsksWhichOfThem => "which_one",
        DayOrDate => "date day",
        YearOrMonth => "year month",
        AsksCount => "many number count",
        AsksGroups => "each per",
        AsksAverage => "average mean",
        AtLeast => "at_least",
        Above => {
            "over above more exceed exceeds exceeded exceeding greater higher larger bigger older \
             heavier longer"
        }
        Below => "under below less fewer lower smaller younger lighter shorter cheaper",
        QuestionWord => {
            "all any each every have has been than more less most least number total name names \
             find tell there those these them their year month day some only also just not who \
             whose information details"
        }
        Or => "or either",
        Without => "without nothing nobody missing empty other others except outside",
        AsksShare => "percent percentage proportion fraction ratio rate share",
        Change => {
            "change changed growth grow grew increase increased decrease decreased difference \
             than exceed"
        }
        PartOfText => {
            "contain contains containing substring start starts starting begin begins beginning \
             ends ending word letter"
        }
        Superlative => {
            "top most least best worst first last record leading max maximum min minimum peak"
        }
        CountsAgain => "many_there many_are many_in many_exist",
        Sorting => {
            "sort sorted sorting order ordered ordering rank ranked ascending descending \
             alphabetical alphabetically chronological"
        }
        ByHowMuch => "much_more much_less many_more difference",
        AsksTotal => "much total sum",
        AsksOne => "what_is what_was",
        BeforeFilter => "only just those ones except without from year",
        OnAverage => "on_average",
        EachMonth => "by_month per_month each_month which_month what_month monthly",
        EachQuarter => "by_quarter per_quarter each_quarter which_quarter quarterly",
        EachYear => "by_year per_year each_year which_year what_year yearly",
        AsksName => "name names named id ids title titles code codes",
        Intricate => "cumulative running rank median rolling consecutive both deviation",
        OneEvent => "once single one",
        NoneAtAll => "no any never without none",
        Zero => "zero free out empty nil",
        AsksPercentage => "percentage percent proportion",
        Ending => "expire expires expired expiring ends ended ending due left closed resolved",
        Late => "late overdue",
        Duration => "delay duration days long longest time",
        AsksUnits => "units copies sold",
        Basket => "basket",
        Turnover => "revenue revenues turnover takings",
        BeforeRankingLength => "top the first last our my which",
        AtMost => "at_most up_to",
        OrMore => "or_more or_above or_over or_older or_higher and_above and_over",
        OrLess => "or_less or_fewer or_below or_under or_younger or_lower and_below and_under",
        Equal => "equal",
        MostOrLeast => "most least fewest",

        // Periods in a question
        Since => "since",
        Weekend => "weekend weekends",
        WorkingDays => "weekdays",
        After => "after",
        Before => "before",
        Between => "between",
        To => "to",
        BeforeThreshold => "than over under",
        LastYear => "last_year",
        ThisYear => "this_year",
        This => "this",
        CurrentPeriod => "month week quarter",
        BeforeSeason => "in the during over last this for",
        Autumn => "autumn",
        Summer => "summer",
        Spring => "spring",
        Winter => "winter",
        RelativeDate => {
            "today yesterday tomorrow last next past ago current currently recently overdue ytd"
        }
        Starting => "starting",
        Until => "until till",
        UpTo => "to until till through",
        OneYear => "year years",
        LastPeriod => "last_month last_quarter",
        FiscalYear => "fy fiscal_year financial_year",
        PreviousOne => "last previous prior past",
        ToDate => "since ytd fytd cumulative to_date so_far",
        Rolling => "rolling trailing",
        Today => "today",
        Yesterday => "yesterday",
        Earlier => "before previous earlier prior preceding",
        Later => "after next later following",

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
        Approximately => "about around roughly nearly almost approximately approx circa some",
        Than => "than",
        MoreBeforeThan => "more",
        LessBeforeThan => "less",
        Over => "over above exceed exceeds exceeded exceeding topping topped past beyond",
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
        Ratio => "per ratio average each apiece",
        Mean => "average mean",
        Product => "each times",
        EarlierAnswer => "previously previous earlier",
        BeforeFinalName => "for at about",

        // Units
        Dollar => "dollar dollars usd",
        Pound => "gbp pounds",
        Point => "point points pt pts pp percentage",
        Cent => "cents pence p",
        Millisecond => "millisecond milliseconds",
        Second => "seconds sec secs",
        Minute => "minute minutes mins",
        Hour => "hour hours hr hrs",
        HalfDay => "am pm",
        DayUnit => "day days night nights",
        WeekUnit => "week weeks",
        MonthUnit => "month months",
        QuarterUnit => "quarter quarters",
        HalfYearUnit => "half",
        Millimetre => "millimeter millimeters",
        Metre => "meter meters",
        Kilometre => "kilometer kilometers",
        Mile => "mile miles",
        Knot => "knot knots",
        Inch => "inch inches",
        Gram => "gram grams",
        Kilogram => "kilogram kilograms",
        Quintal => "quintals",
        Tonne => "ton tons",
        Litre => "liter liters",
        Hectolitre => "hectoliter hectoliters",
        Hectare => "",
        Byte => "byte bytes",

        // What an answer says of the rows
        ClauseBreak => "and with or for on",
        ThatIs => "",
        Contrast => {
            "against vs versus ahead behind but while whereas then followed compared after before \
             although though"
        }
        Reference => {
            "than against vs versus ahead behind compared after since beats beating outperformed \
             excluding except above below followed times twice"
        }
        OtherRow => {
            "previous prior next earlier later last other others rest elsewhere latter former \
             respectively each"
        }
        Respectively => "respectively",
        PerUseColumn => {
            "duration distance km miles weight volume seats capacity length milliseconds"
        }
        By => "by",
        Half => "half halved",
        One => "one",
        Dozen => "dozen dozens",
        Pronoun => "it its he she his her",
        Impersonal => "",
        Costly => "expensive costly costliest cheapest dearest priciest earns earned",
        Fiscal => "fiscal financial season academic",
        FractionBar => "in",
        Target => "budget target goal plan planned forecast quota",
        Periodic => "annual annually yearly monthly weekly daily arr mrr",
        Within => "within",
        Despite => "only despite just",
        Triple => "triple tripled",
        Double => "double doubled twice",
        Including => "including included",
        Opposition => "but while whereas although though last",
        Precedes => "followed ahead",
        SoFar => "end since by through reached reaches reaching passed far date",
        Peak => "peak peaked peaks",
        Distinct => "different distinct unique",
        Others => "other others rest",
        Trio => "trio",
        Every => "all",
        Third => "third thirds",
        Fourth => "quarter quarters",
        Only => "only sole",
        Fast => "faster fastest quicker quickest",
        Slow => "slower slowest",
        Becomes => "got gotten getting became become becoming",
        During => "in during",
        BeforePlace => "across at",
        Steady => "every each everywhere steadily consistently continuously",
        Short => "short within outside into behind",
        Share => "share shares represents represent accounts account proportion",
        All => "all every everyone everybody only",
        Reaches => "reach reaches reached hit hits clear clears cleared",
        Ordinary => {
            "normal standard general typical new current regular high low medium large small"
        }
        Improves => "gain gained",
        AddsUp => "total totals totalled totaled add adds sum",
        Listed => "these those among top both two three four five ten",
        PerUnit => "per a each",
        RunningTotal => "cumulative running ytd",
        Spelling => {
            "spelling spellings spelled spelt variants combining merging merged recorded_as entered_as"
        }
        ThresholdNoun => "mark threshold",
        Ahead => "ahead behind",
        Proportion => "proportion proportionally relative efficient profitable",
        Most => "most",
        At => "at",
        AboutOrder => "",
        Possessive => "",
        Ours => "",
        Multiplied => "multiplied factor ratio",
        Record => "record",
        BeforeAggregate => "on in",
        With => "with",
        BeforeParticle => {
            "add adds added adding make makes made making sum sums summed break breaks broken \
             broke take takes took set follow runner ends ended rounded end show shows showed turn \
             turns turned sign signed pick picked keep kept"
        }
        RankNoun => "rank ranks ranked place position comes came is was are were finished",
        Gap => {
            "gap difference change variation spread range apart delta contrast swing separates \
             separate separating saving savings"
        }
        OutOf => "of your our the these over across among for from in per",
        From => "from",
        Negation => "not no never none neither nor t cannot",
        Hypothesis => "if could would should might want",
        Cause => "despite due driven because thanks owing",
        Rise => {
            "rise rises rose risen rising increase increases increased increasing grew grow grows \
             grown growing growth climbed climbs jumped jump jumps gained gain up upward surged \
             rebounded lengthened widened"
        }
        Fall => {
            "fell fall falls fallen falling decrease decreases decreased decreasing drop drops \
             dropped dropping decline declines declined declining down downward shrank shrunk \
             dipped dip slipped slid cut cuts reduced lowered shortened narrowed"
        }
        Greater => "more higher greater larger above ahead exceeds exceeded overrun overran",
        Lesser => "less fewer lower smaller below behind short",
        Leads => {
            "leads led leading top tops topped best most peak peaked peaks record dominates \
             maximum leader"
        }
        Trails => "worst least fewest minimum trails bottom",
        NotSuperlative => {
            "west test rest interest request guest invest forest suggest latest earliest newest \
             oldest nearest closest modest honest contest harvest northwest southwest midwest \
             manifest digest"
        }
        Narrowing => {
            "among excluding after except apart outside complete full behind next other remaining \
             since close near nearly almost tied one"
        }
        First => "first 1st",
        Last => "last final",
        FirstSeveral => "first top largest biggest best main leading",
        Together => "together combined between",
        SumWord => "total totals totalled totaled overall sum combined",
        MeanWord => "average averages averaged averaging mean avg",
        MedianWord => "median",
        MaxWord => "maximum max peak peaked record",
        MinWord => "minimum",
        Copula => "is are was were",
        Incomplete => {
            "incomplete partial partially stops stop ends truncated comparable provisional covers \
             cover starts unfinished through yet so_far in_progress not_complete too_early to_date"
        }
        Unfilled => {
            "missing blank empty unknown unrated incomplete filled responses responded respondents \
             gaps measured left_out excluded"
        }
        Unmatched => "missing unmatched unknown duplicate duplicates duplicated twice orphan",
        Excluding => "not non excluding except without outside other exclude",

        // What a column's name says of its numbers
        MoneyColumn => {
            "amount price cost costs salary revenue spend spent fee fees budget turnover mrr"
        }
        CountColumn => "count quantity qty units headcount",
        RatioColumn => "rate share ratio change growth percentage",
        ChangeColumn => "change growth delta yoy mom",
        DifferenceColumn => "gap difference diff contribution",
        PercentageColumn => "rate share proportion percentage change growth yoy mom margin",
        RankColumn => "rank ranking rn",
        NumberedColumn => {
            "order invoice customer ticket contract employee store product item project account \
             supplier"
        }
        UnitRateColumn => "price rate unit fee monthly",
        StatusColumn => "status state cancelled canceled",
        StartColumn => {
            "created creation signup registration registered joined hire hired birth opened opening launch since"
        }
        EndColumn => "end ended left termination",
        DurationColumn => "duration delay time wait response resolution",
        TranslatedColumn => "country language nationality continent billingcountry",

        // Words in the name of a column
        CodeColumn => "id code zip postal ref reference num no tel phone",
        NonMeasureColumn => {
            "id code year month day date latitude longitude lat lon column zip key phone"
        }
        NonCategoryColumn => "id code ref email mail url phone address comment description column",
        AmountColumn => "amount total revenue sales",
        PriceColumn => "price",
        StockColumn => "stock inventory",
        QuantityColumn => "quantity qty units",
        YearColumn => "year y yr decade",
        MonthColumn => "month m",
        OtherPeriodColumn => "quarter week day hour",
        DateColumn => "date",
        ImportedCodeColumn => "code account ref reference version pos position",
        UsualHeader => {
            "name id code type email mail city country label description title customer product \
             service category status address region question"
        }
        PlaceColumn => "city town region state country location office",
        KeyColumn => "id code ref key uid sku",
        YesOrNo => "yes no y true false t f",
        VagueColumn => "id code name label number",
        NameColumn => "name lname surname label title",
        FirstNameColumn => "first fname firstname given",

        // Imported files
        DefaultSheetName => "sheet",
        FootnoteLabel => "source note",
        Total => "total totals subtotal",
        TotalSuffix => "",
        TotalQualifier => "sub grand general",
        AverageLabel => "average",
        AmbiguousTotal => "sum",
        StatisticLabel => "maximum minimum max min median count stdev",
        ChargeLabel => "vat tax discount shipping deposit due net",
        OfWhich => "of_which",
        BalanceLabel => "balance",
        BalanceQualifier => {
            "opening closing starting ending beginning previous new brought carried forward as of \
             at on"
        }
        LengthOfTime => "duration hours elapsed delay spent worked",
        LedgerColumn => "debit credit balance",
        OptionalColumn => "alert flag salutation comment comments remark remarks note notes reason",
        AmountQualifier => "gross net debit credit min max budget actual purchase sale",
        OwnTable => {
            "sales purchases customers suppliers vendors budget actual actuals forecast targets \
             income expenses quotes orders invoices returns refunds payments total summary \
             consolidated ytd"
        }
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

/// The days of the week, folded, from Sunday.
pub const WEEKDAY_NAMES: [&str; 7] = [
    "sunday",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
];

/// The numbers from two to ten.
pub const SMALL_NUMBERS: [&str; 9] = [
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

/// The ranks from second to tenth.
pub const ORDINALS: [&str; 9] = [
    "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];

/// What makes a comparative of an adjective.
pub const COMPARATIVE_ENDING: &str = "er";
/// What makes a superlative of an adjective.
pub const SUPERLATIVE_ENDING: &str = "est";

/// What the names of columns abbreviate.
pub const ABBREVIATIONS: &[(&str, &str)] = &[
    ("avg", "average"),
    ("qty", "quantity"),
    ("amt", "amount"),
    ("cnt", "count"),
    ("id", "ID"),
    ("vat", "VAT"),
];
