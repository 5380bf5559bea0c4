//! A data set as one principal may see it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{Dataset, Origin, row_rules};
use crate::agent::Agent;
use crate::domain::text::digest;
use crate::domain::{
    BadDefinition, Clearance, Notes, Policy, Principal, Privacy, QueryError, Schema, Table, Upload,
    Value, Warning, WarningKind,
};
use crate::source::{QueryLimits, QueryRequest, SharedSource, Source, SourceShare};
use crate::sql::Dialect;

/// Everything that is derived from the data lives here: the schema with its samples and ranges, the completed notes,
/// and the agent with its value index and its prompts. None of it is shared between policies.
pub struct ScopedDataset {
    id: String,
    origin: Origin,
    source: SharedSource,
    notes: Arc<Notes>,
    bad_definitions: Vec<BadDefinition>,
    limits: QueryLimits,
    clearance: Clearance,
    warnings: Vec<Warning>,
    agent: Agent,
    inspected: OnceCell<Arc<Schema>>,
    facts: Mutex<HashMap<String, Vec<Value>>>,
}

impl ScopedDataset {
    /// `source` has only the rows of that policy.
    pub(super) fn new(dataset: &Dataset, source: SharedSource, policy: &Policy) -> Self {
        let mut notes = dataset.notes.clone().without(&dataset.bad_definitions);
        let mut origin = dataset.origin.clone();
        let mut policy_digest = String::new();
        if !policy.is_unrestricted() {
            notes = notes.without_rows();
            if let Origin::Upload(upload) = &mut origin {
                Arc::make_mut(upload).notes = notes.clone();
            }
            policy_digest = digest(&format!("{policy:?}"));
        }
        let notes = Arc::new(notes.completed(source.whole().schema()));
        let options = &dataset.options;
        let agent = Agent::new(
            dataset.id.clone(),
            policy_digest,
            source.clone(),
            notes.clone(),
            options.limits,
            options.audit_time,
            dataset.privacy,
            options.sandbox.clone(),
            &options.model,
        );
        Self {
            id: dataset.id.clone(),
            origin,
            warnings: warnings(dataset, &notes, policy),
            source,
            notes,
            bad_definitions: dataset.bad_definitions.clone(),
            limits: options.limits,
            clearance: policy.clearance(),
            agent,
            inspected: OnceCell::new(),
            facts: Mutex::default(),
        }
    }

    /// The id that conversations and saved questions refer to.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Whether the data is known to hold nothing confidential.
    pub fn is_public(&self) -> bool {
        self.origin.is_public()
    }

    /// Returns `None` for the server's own data.
    pub fn upload(&self) -> Option<&Upload> {
        self.origin.upload()
    }

    pub fn schema(&self) -> &Arc<Schema> {
        self.source.whole().schema()
    }

    /// The schema, with remarks on the keys and the labels of its files. The first call reads the data for them.
    pub async fn inspected_schema(&self) -> &Arc<Schema> {
        let inspect = async || {
            // They are for whoever can mend the files.
            if self.schema().readings.is_empty() || !self.clearance.is_unrestricted() {
                return self.schema().clone();
            }
            let mut schema = Schema::clone(self.schema());
            for (table, remark) in self.agent.inspect().await {
                let mut readings = schema.readings.iter_mut();
                if let Some(reading) =
                    readings.find(|reading| reading.table.as_ref() == Some(&table))
                {
                    reading.remarks.push(remark);
                    reading.remarks.sort_by_key(|remark| remark.kind);
                }
            }
            Arc::new(schema)
        };
        self.inspected.get_or_init(inspect).await
    }

    /// The same, but it has those remarks only if they have been made.
    pub fn schema_so_far(&self) -> &Arc<Schema> {
        self.inspected.get().unwrap_or(self.schema())
    }

    /// The notes, completed with the comments and units that came with the data.
    pub fn notes(&self) -> &Arc<Notes> {
        &self.notes
    }

    pub fn privacy(&self) -> Privacy {
        self.agent.privacy()
    }

    /// Warnings about the schema and the notes. Those about how a file was read are in the schema's readings.
    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings.clone()
    }

    /// What is stored with the rows that are read here.
    pub fn clearance(&self) -> &Clearance {
        &self.clearance
    }

    /// The metrics and the joins among these are left out of [`Self::notes`].
    pub(in crate::service) fn bad_definitions(&self) -> &[BadDefinition] {
        &self.bad_definitions
    }

    /// The warnings, in English.
    pub fn warning_messages(&self) -> Vec<String> {
        self.warnings()
            .into_iter()
            .map(|warning| warning.message)
            .collect()
    }

    /// Runs one query within the configured limits.
    pub async fn query(&self, principal: &Principal, sql: &str) -> Result<Table, QueryError> {
        let request = QueryRequest::new(sql.to_owned(), self.limits);
        self.source(principal).query(request).await
    }

    /// Returns a warning for each example query in the notes that does not run.
    pub async fn check_examples(&self, principal: &Principal) -> Vec<String> {
        let mut warnings = Vec::new();
        for example in &self.notes.examples {
            if let Err(error) = self.query(principal, &example.sql).await {
                let question = &example.question;
                let cause = error.message.lines().next().unwrap_or_default();
                warnings.push(format!("The notes' example \"{question}\" fails: {cause}"));
            }
        }
        warnings
    }

    /// The first row of a query about the data as a whole. It is remembered if the data cannot change.
    pub(in crate::service) async fn fact(
        &self,
        principal: &Principal,
        sql: String,
    ) -> Option<Vec<Value>> {
        if let Some(known) = self.facts.lock().get(&sql) {
            return Some(known.clone());
        }
        let row = self
            .query(principal, &sql)
            .await
            .ok()?
            .rows
            .into_iter()
            .next()?;
        if self.is_embedded() {
            self.facts.lock().insert(sql, row.clone());
        }
        Some(row)
    }

    pub(in crate::service) fn is_embedded(&self) -> bool {
        self.source.whole().is_embedded()
    }

    pub(in crate::service) fn is_waking(&self) -> bool {
        self.source.whole().is_waking()
    }

    pub(in crate::service) fn dialect(&self) -> &'static Dialect {
        self.source.whole().dialect()
    }

    pub(in crate::service) fn limits(&self) -> QueryLimits {
        self.limits
    }

    pub(in crate::service) fn source<'a>(&'a self, principal: &'a Principal) -> SourceShare<'a> {
        self.source.share_of(principal.id())
    }

    pub(in crate::service) fn agent(&self) -> &Agent {
        &self.agent
    }
}

fn warnings(dataset: &Dataset, notes: &Notes, policy: &Policy) -> Vec<Warning> {
    // Their causes may quote any row.
    if !policy.is_unrestricted() {
        let outdated =
            WarningKind::Outdated.saying("Answers come from an earlier version of the files.");
        return dataset.outdated.iter().map(|_| outdated.clone()).collect();
    }
    let schema = dataset.source.whole().schema();
    let mut warnings = schema.warnings.clone();
    warnings.extend(
        dataset
            .outdated
            .iter()
            .map(|text| WarningKind::Outdated.saying(text)),
    );
    warnings.extend(notes.mismatches(schema));
    let definitions = dataset.bad_definitions.iter();
    warnings.extend(definitions.map(|bad| WarningKind::BadDefinition.saying(bad.to_string())));
    warnings.extend(row_rules::open_lookalikes(&dataset.row_rules, schema));
    warnings.extend(row_rules::closed_tables(&dataset.row_rules, schema));
    warnings
}
