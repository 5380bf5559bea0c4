//! An expression of a query on the view, with its columns resolved.

use super::route::finest;
use super::{Field, View};
use crate::domain::DatePart;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Field(Field),
    DatePart(DatePart, Box<Term>),
    Aggregate(Box<Aggregate>),
    /// SQL that holds no column.
    Text(String),
    /// Its terms, end to end.
    Compound(Vec<Term>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub function: String,
    pub argument: Argument,
    /// Only the rows that meet this count.
    pub filter: Option<Term>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// The rows of a part, as in `count(clients.*)`. A plain `count(*)` names none.
    Rows(Option<usize>),
    All(Term),
    Distinct(Term),
}

/// How the leaves of a term are written.
pub trait Spelling {
    fn field(&self, field: Field) -> String;
    fn date_part(&self, part: DatePart, date: &str) -> String;
    fn has_filter_clause(&self) -> bool;
    /// What stands between the parentheses of a count of rows.
    fn rows(&self, part: Option<usize>) -> String;
}

impl Term {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// The term itself, and every term inside it.
    fn all(&self) -> Vec<&Self> {
        let inner: Vec<&Self> = match self {
            Self::Field(_) | Self::Text(_) => Vec::new(),
            Self::DatePart(_, date) => vec![date],
            Self::Aggregate(aggregate) => aggregate
                .value()
                .into_iter()
                .chain(&aggregate.filter)
                .collect(),
            Self::Compound(terms) => terms.iter().collect(),
        };
        std::iter::once(self)
            .chain(inner.into_iter().flat_map(Self::all))
            .collect()
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.all().contains(&other)
    }

    pub fn fields(&self) -> Vec<Field> {
        self.all().into_iter().filter_map(Self::as_field).collect()
    }

    pub fn as_field(&self) -> Option<Field> {
        match self {
            Self::Field(field) => Some(*field),
            _ => None,
        }
    }

    pub fn as_aggregate(&self) -> Option<&Aggregate> {
        match self {
            Self::Aggregate(aggregate) => Some(aggregate),
            _ => None,
        }
    }

    pub fn aggregates(&self) -> Vec<&Aggregate> {
        self.all()
            .into_iter()
            .filter_map(Self::as_aggregate)
            .collect()
    }

    pub fn has_aggregate(&self) -> bool {
        !self.aggregates().is_empty()
    }

    /// The pairs of columns that it multiplies by each other.
    pub fn products(&self) -> Vec<[Field; 2]> {
        let mut products = Vec::new();
        for term in self.all() {
            let Self::Compound(terms) = term else {
                continue;
            };
            for window in terms.array_windows() {
                if let [Self::Field(left), Self::Text(sign), Self::Field(right)] = window
                    && sign.trim() == "*"
                {
                    products.push([*left, *right]);
                }
            }
        }
        products
    }

    /// The parts that it reads.
    pub fn parts(&self) -> Vec<usize> {
        let counted =
            self.aggregates()
                .into_iter()
                .filter_map(|aggregate| match aggregate.argument {
                    Argument::Rows(part) => part,
                    _ => None,
                });
        counted
            .chain(self.fields().iter().map(|field| field.part))
            .collect()
    }

    pub fn replace(&mut self, old: &Self, new: &Self) {
        match self {
            _ if self == old => *self = new.clone(),
            Self::Field(_) | Self::Text(_) => {}
            Self::DatePart(_, date) => date.replace(old, new),
            Self::Aggregate(aggregate) => aggregate
                .filter
                .iter_mut()
                .for_each(|filter| filter.replace(old, new)),
            Self::Compound(terms) => terms.iter_mut().for_each(|term| term.replace(old, new)),
        }
    }

    /// Makes each sum of a field add up something else.
    pub fn replace_in_sums(&mut self, old: Field, new: &Self) {
        match self {
            Self::Aggregate(aggregate)
                if aggregate.function == "sum"
                    && aggregate.argument == Argument::All(Self::Field(old)) =>
            {
                aggregate.argument = Argument::All(new.clone());
            }
            Self::Compound(terms) => terms
                .iter_mut()
                .for_each(|term| term.replace_in_sums(old, new)),
            _ => {}
        }
    }

    /// Makes each count that has this argument count the rows of a part.
    pub fn count_rows_of(&mut self, part: usize, instead_of: &Argument) {
        match self {
            Self::Aggregate(aggregate)
                if aggregate.function == "count" && aggregate.argument == *instead_of =>
            {
                aggregate.argument = Argument::Rows(Some(part));
            }
            Self::Compound(terms) => terms
                .iter_mut()
                .for_each(|term| term.count_rows_of(part, instead_of)),
            _ => {}
        }
    }

    pub fn write(&self, spelling: &dyn Spelling) -> String {
        match self {
            Self::Field(field) => spelling.field(*field),
            Self::DatePart(part, date) => spelling.date_part(*part, &date.write(spelling)),
            Self::Text(text) => text.clone(),
            Self::Compound(terms) => terms.iter().map(|term| term.write(spelling)).collect(),
            Self::Aggregate(aggregate) => {
                let argument = match &aggregate.argument {
                    Argument::Rows(part) => spelling.rows(*part),
                    Argument::All(value) => value.write(spelling),
                    Argument::Distinct(value) => format!("DISTINCT {}", value.write(spelling)),
                };
                let function = &aggregate.function;
                match aggregate
                    .filter
                    .as_ref()
                    .map(|filter| filter.write(spelling))
                {
                    None => format!("{function}({argument})"),
                    Some(filter) if spelling.has_filter_clause() => {
                        format!("{function}({argument}) FILTER (WHERE {filter})")
                    }
                    Some(filter) => format!("{function}({})", only_where(&argument, &filter)),
                }
            }
        }
    }

    pub fn to_flat_sql(&self, view: &View) -> String {
        self.write(view)
    }
}

/// The argument of an aggregate, with NULL on the rows that do not meet the filter.
fn only_where(argument: &str, filter: &str) -> String {
    match argument.strip_prefix("DISTINCT ") {
        Some(value) => format!("DISTINCT CASE WHEN {filter} THEN {value} END"),
        None if argument == "*" => format!("CASE WHEN {filter} THEN 1 END"),
        None => format!("CASE WHEN {filter} THEN {argument} END"),
    }
}

/// As the model writes it.
impl Spelling for View {
    fn has_filter_clause(&self) -> bool {
        true
    }

    fn field(&self, field: Field) -> String {
        self.field_sql(field)
    }

    fn date_part(&self, part: DatePart, date: &str) -> String {
        format!("{}({date})", <&str>::from(part))
    }

    fn rows(&self, part: Option<usize>) -> String {
        match part {
            Some(part) if !self.is_one_table() => format!("{}.*", self.part_sql(part)),
            _ => "*".into(),
        }
    }
}

impl Aggregate {
    pub fn value(&self) -> Option<&Term> {
        match &self.argument {
            Argument::Rows(_) => None,
            Argument::All(value) | Argument::Distinct(value) => Some(value),
        }
    }

    /// The part whose rows must each count once.
    pub fn home(&self, view: &View) -> Option<usize> {
        match &self.argument {
            Argument::Rows(part) => *part,
            Argument::All(value) | Argument::Distinct(value) => finest(view, &value.parts()),
        }
    }

    /// Whether a row that is there twice changes its value.
    pub fn minds_repeats(&self) -> bool {
        !matches!(self.argument, Argument::Distinct(_))
            && !matches!(self.function.as_str(), "min" | "max")
    }

    pub fn only_where(&self, condition: &Term) -> Term {
        Term::Aggregate(Box::new(Self {
            filter: Some(condition.clone()),
            ..self.clone()
        }))
    }
}
