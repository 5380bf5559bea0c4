//! All the tables of a data set as one flat view, for a model that cannot be trusted with joins.
//!
//! The model writes `SELECT clients.ville, sum(ventes.montant) FROM data`. The view does not exist in the database:
//! [`View::real_sql`] turns each query into one that joins only the tables that it needs, and counts no row twice.

mod completion;
mod flat;
mod joining;
mod keys;
mod mending;
mod nested;
mod parsing;
mod route;
mod term;
#[cfg(test)]
mod tests;
mod wishes;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::civil::Date;

use self::flat::FlatQuery;
use self::keys::{Keys, Reference};
pub use self::wishes::{Extreme, Ranking, Wishes};
use crate::domain::text::{folded_words, split_camel_case};
use crate::domain::{Column, ColumnSchema, Notes, Schema, TableSchema, Value};
use crate::language::lexicon::WordList;
use crate::source::Source;
use crate::sql::{DUCKDB, Dialect};

pub struct View {
    /// What stands after `FROM`.
    pub name: String,
    pub parts: Vec<Part>,
    links: Vec<Link>,
    /// By the column's name, in lower case.
    fields_by_name: HashMap<String, Vec<Field>>,
    schema: Arc<Schema>,
    dialect: &'static Dialect,
}

/// A table in one role. A table that another refers to twice, such as the airports of a flight, has a part for each.
pub struct Part {
    pub name: String,
    table: usize,
    /// It is a second role of a table that has a part under its own name.
    pub is_role: bool,
    /// The columns in which no value is missing or repeated.
    unique: Vec<usize>,
}

/// Each row of `child` refers to a row of `parent`.
struct Link {
    child: usize,
    parent: usize,
    reference: Reference,
}

/// A column of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    pub part: usize,
    column: usize,
}

/// A column that was found to refer to another, with no declared key.
pub struct FoundKey {
    pub child: Field,
    pub parent: Field,
    /// The condition of the join, with the tables' own names.
    pub condition: String,
    pub is_parent_unique: bool,
}

/// A table whose rows those of another refer to.
pub struct Lookup<'a> {
    pub child: &'a TableSchema,
    pub parent: &'a TableSchema,
    /// A column of the child, and the parent's that it refers to.
    pub columns: Vec<(&'a str, &'a str)>,
    pub is_parent_unique: bool,
}

/// Why a query on the view cannot be run, and what the model can do about it.
#[derive(Debug, PartialEq)]
pub struct Unanswerable(pub String);

impl View {
    pub async fn of(source: &dyn Source, notes: &Notes) -> Self {
        Self::new(
            source.schema().clone(),
            source.dialect(),
            Keys::find(source, &notes.joins).await,
        )
    }

    fn new(schema: Arc<Schema>, dialect: &'static Dialect, keys: Keys) -> Self {
        let mut name = "data".to_owned();
        while schema.table(&name).is_some() {
            name.insert_str(0, "all_");
        }
        let mut view = Self {
            name,
            parts: Vec::new(),
            links: Vec::new(),
            fields_by_name: HashMap::new(),
            schema: schema.clone(),
            dialect,
        };
        for (table, unique) in keys.unique.into_iter().enumerate() {
            view.add_part(schema.tables[table].own_name(), table, unique);
        }
        for reference in &keys.references {
            let has_same_ends = |other: &&Reference| {
                (other.child, other.parent) == (reference.child, reference.parent)
            };
            let mut parent = reference.parent;
            if reference.child == parent || keys.references.iter().filter(has_same_ends).count() > 1
            {
                let role = &schema.tables[reference.child].columns[reference.columns[0].0]
                    .column
                    .name;
                parent = view.add_part(role, parent, view.parts[parent].unique.clone());
            }
            view.links.push(Link {
                child: reference.child,
                parent,
                reference: reference.clone(),
            });
        }
        view
    }

    fn add_part(&mut self, name: &str, table: usize, unique: Vec<usize>) -> usize {
        let mut name = name.to_owned();
        while self.part_named(&name).is_some() {
            name.push('_');
        }
        self.parts.push(Part {
            is_role: table != self.parts.len(),
            name,
            table,
            unique,
        });
        let part = self.parts.len() - 1;
        for field in self.fields_of(part) {
            let name = self.column(field).name.to_ascii_lowercase();
            self.fields_by_name.entry(name).or_default().push(field);
        }
        part
    }

    /// The query to run for one that the model wrote. It is `None` if that does not use the view.
    pub fn real_sql(&self, sql: &str, wishes: Wishes) -> Result<Option<String>, Unanswerable> {
        let of_subject = wishes
            .subject
            .zip(sql.strip_prefix("SELECT *"))
            .filter(|(_, rest)| rest.contains(&format!("FROM {}", self.name)));
        let with_table =
            of_subject.map(|(part, rest)| format!("SELECT {}.*{rest}", self.part_sql(part)));
        let mut query = match FlatQuery::parse(self, with_table.as_deref().unwrap_or(sql)) {
            Ok(Some(query)) if query.needs_view => query,
            Ok(_) => return Ok(nested::on_tables(self, sql)),
            Err(problem) if self.is_one_table() => {
                return nested::on_tables(self, sql).map(Some).ok_or(problem);
            }
            Err(problem) => return Err(problem),
        };
        mending::mend(self, &mut query, &wishes);
        completion::complete(self, &mut query, wishes);
        mending::cast_text_to_numbers(self, &mut query);
        joining::write(self, &query).map(Some)
    }

    /// A query on one table, as it is written on the view.
    pub fn flat_sql(&self, sql: &str) -> Option<String> {
        Some(FlatQuery::parse(self, sql).ok()??.to_flat_sql(self))
    }

    /// An expression on stored columns, as it is written on the view.
    pub fn flat_expression(&self, sql: &str) -> Option<String> {
        let query = FlatQuery::parse(self, &format!("SELECT {sql} FROM {}", self.name)).ok()??;
        Some(query.items.first()?.term.to_flat_sql(self))
    }

    /// The pairs of columns that the result of a query multiplies by each other.
    pub fn products(&self, sql: &str) -> Vec<[Field; 2]> {
        let Ok(Some(query)) = FlatQuery::parse(self, sql) else {
            return Vec::new();
        };
        let outputs = query.outputs().into_iter();
        outputs.flat_map(|term| term.products()).collect()
    }

    pub fn found_keys(&self) -> Vec<FoundKey> {
        let found = self.links.iter().filter(|link| !link.reference.is_declared);
        let key = |link: &Link| {
            let (own, other) = link.reference.columns[0];
            FoundKey {
                child: Field {
                    part: link.child,
                    column: own,
                },
                parent: Field {
                    part: link.parent,
                    column: other,
                },
                condition: joining::stored_condition(self, link),
                is_parent_unique: link.reference.is_parent_unique,
            }
        };
        found.map(key).collect()
    }

    pub fn lookups(&self) -> Vec<Lookup<'_>> {
        let mut lookups = Vec::new();
        for link in &self.links {
            let (child, parent) = (self.table(link.child), self.table(link.parent));
            let names = |&(own, other): &(usize, usize)| {
                (
                    child.columns[own].column.name.as_str(),
                    parent.columns[other].column.name.as_str(),
                )
            };
            lookups.push(Lookup {
                child,
                parent,
                columns: link.reference.columns.iter().map(names).collect(),
                is_parent_unique: link.reference.is_parent_unique,
            });
        }
        lookups
    }

    pub fn is_one_table(&self) -> bool {
        self.parts.len() == 1
    }

    fn part_named(&self, name: &str) -> Option<usize> {
        self.parts
            .iter()
            .position(|part| part.name.eq_ignore_ascii_case(name))
    }

    pub fn table(&self, part: usize) -> &TableSchema {
        &self.schema.tables[self.parts[part].table]
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        (0..self.parts.len()).flat_map(|part| self.fields_of(part))
    }

    pub fn fields_of(&self, part: usize) -> impl Iterator<Item = Field> + use<> {
        (0..self.table(part).columns.len()).map(move |column| Field { part, column })
    }

    /// The fields that a stored column has, one for each role of its table.
    pub fn fields_named(&self, table: &str, column: &str) -> Vec<Field> {
        let is_it = |field: &Field| {
            self.table(field.part).name == table && self.column(*field).name == column
        };
        self.fields_called(column)
            .iter()
            .copied()
            .filter(is_it)
            .collect()
    }

    fn fields_called(&self, name: &str) -> &[Field] {
        let fields = self.fields_by_name.get(&name.to_ascii_lowercase());
        fields.map_or(&[], Vec::as_slice)
    }

    pub fn described(&self, field: Field) -> &ColumnSchema {
        &self.table(field.part).columns[field.column]
    }

    pub fn column(&self, field: Field) -> &Column {
        &self.described(field).column
    }

    pub fn part_sql(&self, part: usize) -> String {
        self.dialect.identifier(&self.parts[part].name).into()
    }

    /// How the model names a field. A small model that starts with a table's name often picks one that lacks the
    /// column, so only a name that several columns share, or that any table could have, has its table in front.
    pub fn field_sql(&self, field: Field) -> String {
        let name = &self.column(field).name;
        let column = self.dialect.identifier(name);
        let is_vague =
            matches!(&name_words(name)[..], [word] if WordList::VagueColumn.contains(word));
        if self.is_one_table() || (self.meanings(name) == [field] && !is_vague) {
            return column.into();
        }
        format!("{}.{column}", self.part_sql(field.part))
    }

    /// The fields that a name with no table may stand for.
    fn meanings(&self, name: &str) -> Vec<Field> {
        let has_own_name =
            |field: &Field| !self.parts[field.part].is_role && !self.repeats_key(*field);
        self.fields_called(name)
            .iter()
            .copied()
            .filter(has_own_name)
            .collect()
    }

    /// Whether a field is a foreign key with the name of the key that it refers to. The model needs only one of them.
    pub fn repeats_key(&self, field: Field) -> bool {
        let name = &self.column(field).name;
        let parent = self
            .target(field)
            .filter(|&parent| !self.parts[parent].is_role);
        parent
            .and_then(|parent| self.key(parent))
            .is_some_and(|key| self.column(key).name.eq_ignore_ascii_case(name))
    }

    /// A value of a field, as SQL.
    pub fn literal(&self, field: Field, value: &str) -> String {
        let column = self.column(field);
        let is_number = (column.is_numeric() || self.has_numbers_as_text(field))
            && value.parse().is_ok_and(f64::is_finite);
        if is_number || (column.sql_type == "BOOLEAN" && value.parse::<bool>().is_ok()) {
            return value.into();
        }
        match value.parse() {
            Ok(day) if column.is_date() => self.date_literal(day),
            _ => self.dialect.literal(value),
        }
    }

    pub fn date_literal(&self, day: Date) -> String {
        self.dialect.date_literal(day)
    }

    /// Whether a field belongs to a table that has several roles.
    pub fn is_an_end(&self, field: Field) -> bool {
        let table = self.parts[field.part].table;
        self.parts.iter().filter(|part| part.table == table).count() > 2
    }

    /// The part that a field refers to, if it is a foreign key.
    pub fn target(&self, field: Field) -> Option<usize> {
        let starts_here = |link: &&Link| {
            link.child == field.part
                && link
                    .reference
                    .columns
                    .iter()
                    .any(|pair| pair.0 == field.column)
        };
        self.links.iter().find(starts_here).map(|link| link.parent)
    }

    pub fn is_referred_to(&self, part: usize) -> bool {
        self.links.iter().any(|link| link.parent == part)
    }

    /// The field that tells a part's rows apart.
    fn key(&self, part: usize) -> Option<Field> {
        let unique = &self.parts[part].unique;
        let referred_to = self.links.iter().filter(|link| link.parent == part);
        let mut columns = referred_to
            .map(|link| link.reference.columns[0].1)
            .chain(unique.iter().copied());
        let column = columns.find(|column| unique.contains(column))?;
        Some(Field { part, column })
    }

    /// Whether a field identifies something, rather than describes or measures it.
    pub fn is_identifier(&self, field: Field) -> bool {
        let name = &self.column(field).name;
        let is_referred_to =
            |link: &Link| link.parent == field.part && link.reference.columns[0].1 == field.column;
        self.target(field).is_some()
            || self.links.iter().any(is_referred_to)
            || self.table(field.part).primary_key == [name.as_str()]
            || is_named_like_a_key(name)
    }

    pub fn is_measure(&self, field: Field) -> bool {
        (self.column(field).is_numeric() || self.has_numbers_as_text(field))
            && !self.is_identifier(field)
    }

    /// SQLite files often hold such a column. Only DuckDB can read it as numbers without failing on the odd word.
    pub fn has_numbers_as_text(&self, field: Field) -> bool {
        let column = self.column(field);
        let is_code = WordList::CodeColumn.contains_any(name_words(&column.name));
        if !column.is_text() || is_code || self.dialect.name != DUCKDB.name {
            return false;
        }
        let samples = &self.table(field.part).samples;
        let is_number =
            |text: &str| text.parse().is_ok_and(f64::is_finite) && !text.starts_with('0');
        !samples.is_empty()
            && samples.iter().all(|row| {
                row.get(field.column)
                    .and_then(Value::as_str)
                    .is_some_and(is_number)
            })
    }

    /// Whether its name is that of an amount or a quantity, as opposed to a price, an age or a mark.
    pub fn adds_up(&self, field: Field) -> bool {
        let words = name_words(&self.column(field).name);
        let lists = [
            WordList::AmountColumn,
            WordList::CountColumn,
            WordList::Hour,
        ];
        self.is_measure(field) && lists.iter().any(|list| list.contains_any(&words))
    }

    /// The measures that have a word of the list in their name, other than those of the stock.
    pub fn measures_named(&self, list: WordList) -> Vec<Field> {
        let has_word = |field: &Field| {
            let words = name_words(&self.column(*field).name);
            list.contains_any(&words) && !WordList::StockColumn.contains_any(&words)
        };
        self.fields()
            .filter(|&field| self.is_measure(field))
            .filter(has_word)
            .collect()
    }

    /// The date of a part's rows.
    pub fn first_date(&self, part: usize) -> Option<Field> {
        self.fields_of(part)
            .find(|&field| self.column(field).is_date())
    }

    /// Whether it is such a date as that of a customer's first visit.
    pub fn is_start_date(&self, field: Field) -> bool {
        let column = self.column(field);
        column.is_date() && WordList::StartColumn.contains_any(name_words(&column.name))
    }

    fn is_unique(&self, field: Field) -> bool {
        self.parts[field.part].unique.contains(&field.column)
    }

    /// Spreadsheets often refer to a customer by their name. A code has digits, or is called one.
    fn is_name_used_as_key(&self, field: Field) -> bool {
        let samples = self.table(field.part).samples.iter();
        let mut values = samples.filter_map(|row| row.get(field.column)?.as_str());
        self.target(field).is_none()
            && !is_named_like_a_key(&self.column(field).name)
            && values.any(|value| {
                !value.contains(char::is_numeric) && value.contains(char::is_lowercase)
            })
    }

    /// The fields by which people know a row of a part, such as a first name and a last name.
    pub fn labels(&self, part: usize) -> Vec<Field> {
        let is_text = |field: &Field| {
            self.column(*field).is_text()
                && (!self.is_identifier(*field) || self.is_name_used_as_key(*field))
        };
        let texts: Vec<_> = self.fields_of(part).filter(is_text).collect();
        let named = |list: WordList| {
            let has_word =
                move |field: &Field| list.contains_any(name_words(&self.column(*field).name));
            texts.iter().copied().filter(has_word)
        };
        let first_name = named(WordList::FirstNameColumn).next();
        let name = named(WordList::NameColumn).find(|field| Some(*field) != first_name);
        let name = name.or_else(|| texts.iter().copied().find(|field| self.is_unique(*field)));
        first_name.into_iter().chain(name).collect()
    }

    /// Tells a model that wrote its own joins which tables hold the columns that an error names, and how they join.
    pub fn advice(&self, error: &str) -> String {
        let mut lines = Vec::new();
        let quoted: Vec<_> = error
            .lines()
            .next()
            .unwrap_or_default()
            .split(['"', '\''])
            .collect();
        for field in self
            .fields()
            .filter(|field| !self.parts[field.part].is_role)
        {
            let name = &self.column(field).name;
            if self.is_one_table() || !quoted.iter().any(|text| text.eq_ignore_ascii_case(name)) {
                continue;
            }
            let links = self
                .links
                .iter()
                .filter(|link| link.child == field.part || link.parent == field.part);
            let joins: Vec<_> = links
                .map(|link| joining::stored_condition(self, link))
                .collect();
            let mut line = format!(
                "\n{name} is in {}",
                self.dialect.table_name(self.table(field.part))
            );
            if !joins.is_empty() {
                line += &format!(", which joins ON {}", joins.join(", or ON "));
            }
            lines.push(line + ".");
        }
        lines.concat()
    }
}

/// `num_of_staff` is a count.
fn is_named_like_a_key(name: &str) -> bool {
    let words = name_words(name);
    WordList::KeyColumn.contains_any(&words) && !words.iter().any(|word| word == "of")
}

/// The folded words of the name of a table or a column.
pub fn name_words(name: &str) -> Vec<String> {
    folded_words(&split_camel_case(name))
}
