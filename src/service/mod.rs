//! What a person can do, whether through the page, the API or the terminal.
//!
//! Each area is a struct of its own, and each use case takes the [`Principal`] who asks. [`Service`] holds those
//! structs, and starts and stops them together.

mod access;
mod catalog;
mod conversations;
mod dataset;
mod error;
mod evaluation;
mod exports;
mod library;
mod limits;
mod live;
mod outside_models;
mod people;
mod reports;
mod reviews;
mod server_data;
mod sharing;
mod text;
mod turns;
mod uploads;

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

pub use self::access::AccessControl;
use self::access::{Admission, Authorizer};
use self::catalog::Catalog;
use self::conversations::Conversations;
pub use self::conversations::PageRequest;
pub use self::dataset::{Dataset, DatasetError, ScopedDataset};
use self::error::Result;
pub use self::error::ServiceError;
use self::evaluation::Evaluation;
pub use self::evaluation::{Case, Score};
use self::exports::Exports;
pub use self::exports::{ExportFile, Rows};
use self::library::Library;
pub use self::library::Saving;
use self::live::LiveTurns;
pub use self::live::TurnStream;
use self::outside_models::OutsideModels;
pub use self::outside_models::OutsideTurn;
use self::people::People;
use self::reports::Reports;
pub use self::reports::{BlockEdit, RunRequest, StepChart};
use self::reviews::Reviews;
use self::server_data::ServerData;
use self::sharing::Shares;
pub use self::text::checked_question;
pub use self::turns::{Destination, Task};
use self::turns::{Runner, Turns};
use self::uploads::Uploads;
pub use self::uploads::{Intake, OnLoss, Revision};
pub use crate::agent::{lookup_tools, try_model};
use crate::config::{AccessFile, Settings, SettingsError};
use crate::domain::{Principal, Readiness, Right, SetupStage};
pub use crate::import::Progress;
use crate::model::ModelHandle;
pub use crate::source::{finish_cancellations, is_engine, run_engine};
use crate::store::Store;
use crate::telemetry::Telemetry;

const MODEL_POLL_INTERVAL: Duration = Duration::from_millis(100);
const MAX_MODEL_START: Duration = Duration::from_mins(2);

pub struct Service {
    pub access: AccessControl,
    pub people: People,
    pub shares: Shares,
    pub reviews: Arc<Reviews>,
    pub catalog: Arc<Catalog>,
    pub uploads: Arc<Uploads>,
    pub conversations: Arc<Conversations>,
    pub turns: Arc<Turns>,
    pub library: Arc<Library>,
    pub reports: Arc<Reports>,
    pub exports: Exports,
    pub evaluation: Evaluation,
    pub outside_models: OutsideModels,
    server_data: Arc<ServerData>,
    store: Arc<dyn Store>,
    admission: Arc<Admission>,
    runner: Arc<Runner>,
    model: Arc<ModelHandle>,
    telemetry: Arc<Telemetry>,
    closing: CancellationToken,
}

impl Service {
    /// `server_data` is the data set that the settings name.
    pub fn new(
        server_data: Dataset,
        access_file: AccessFile,
        model: ModelHandle,
        store: Arc<dyn Store>,
        telemetry: Telemetry,
        settings: &Settings,
    ) -> Result<Arc<Self>, SettingsError> {
        let model = Arc::new(model);
        let telemetry = Arc::new(telemetry);
        let closing = CancellationToken::new();
        let live = Arc::new(LiveTurns::default());
        let admission = Arc::new(Admission::new(store.clone(), &settings.limits));

        let authorizer = Arc::new(Authorizer::new(access_file, store.clone()));
        let uploads = Arc::new(Uploads::new(
            settings,
            server_data.options().clone(),
            model.clone(),
            live.clone(),
            authorizer.clone(),
            store.clone(),
        )?);
        let server_data = Arc::new(ServerData::new(server_data, settings.data.clone()));
        let catalog = Arc::new(Catalog::new(
            server_data.clone(),
            uploads.clone(),
            authorizer.clone(),
        ));
        let reviews = Arc::new(Reviews::new(
            store.clone(),
            authorizer.clone(),
            catalog.clone(),
            uploads.clone(),
        ));
        let conversations = Arc::new(Conversations::new(
            store.clone(),
            catalog.clone(),
            authorizer.clone(),
            live.clone(),
            settings.server.retention_days,
        ));
        let library = Arc::new(Library::new(
            store.clone(),
            catalog.clone(),
            conversations.clone(),
            reviews.clone(),
            telemetry.clone(),
        ));
        let runner = Arc::new(Runner::new(
            store.clone(),
            library.clone(),
            reviews.clone(),
            admission.clone(),
            live.clone(),
            model.clone(),
            telemetry.clone(),
            closing.clone(),
        ));
        let turns = Arc::new(Turns::new(
            store.clone(),
            conversations.clone(),
            reviews.clone(),
            admission.clone(),
            live,
            runner.clone(),
            closing.clone(),
        ));

        let reports = Arc::new(Reports::new(
            store.clone(),
            authorizer.clone(),
            catalog.clone(),
            conversations.clone(),
            admission.clone(),
            runner.clone(),
        ));
        Ok(Arc::new(Self {
            people: People::new(store.clone(), authorizer.clone(), uploads.clone()),
            shares: Shares::new(
                authorizer,
                uploads.clone(),
                reports.clone(),
                conversations.clone(),
            ),
            reports,
            reviews,
            access: AccessControl::new(store.clone()),
            exports: Exports::new(conversations.clone(), settings.data.max_export_rows),
            evaluation: Evaluation::new(catalog.clone(), turns.clone()),
            outside_models: OutsideModels::new(
                catalog.clone(),
                conversations.clone(),
                turns.clone(),
            ),
            catalog,
            uploads,
            conversations,
            turns,
            library,
            server_data,
            store,
            admission,
            runner,
            model,
            telemetry,
            closing,
        }))
    }

    /// Deletes all that a principal has stored: reports, conversations, uploads and saved questions.
    pub async fn erase(&self, principal: &Principal) -> Result<()> {
        for report in self.reports.list(principal).await? {
            let id = &report.item.id;
            match report.right {
                Right::Own => self.reports.delete(principal, id).await?,
                _ => self.reports.delete_own_runs(principal, id).await?,
            }
        }
        // The list is limited to the latest.
        while let listed @ [_, ..] = &self.conversations.list(principal, "").await?[..] {
            for conversation in listed {
                self.conversations
                    .delete(principal, &conversation.id)
                    .await?;
            }
        }
        for upload in self.uploads.of_owner(principal.id()).await {
            self.uploads.delete(principal, &upload.id).await?;
        }
        self.library
            .delete_saved_questions(principal, &self.catalog.server_data_id())
            .await
    }

    pub fn model_readiness(&self) -> Readiness {
        self.model.readiness()
    }

    /// Resolves once the model is ready, or turns out to need more than starting, such as a download.
    pub async fn wait_for_model_to_start(&self) {
        let wait = async {
            while self.model.readiness() == Readiness::Preparing(SetupStage::Starting) {
                tokio::time::sleep(MODEL_POLL_INTERVAL).await;
            }
        };
        // What needs the model then does without it.
        let _ = tokio::time::timeout(MAX_MODEL_START, wait).await;
    }

    /// Starts the local model's set-up again, if it has failed.
    pub fn retry_model_setup(&self) {
        self.model.try_again();
    }

    /// The start of a trace's address in Jaeger, to which its id is appended.
    pub fn trace_link_prefix(&self) -> Option<String> {
        self.telemetry.trace_link_prefix()
    }

    /// Whether the traces of the turns on that data set hold their questions.
    pub fn traces_questions(&self, dataset_id: &str) -> bool {
        self.telemetry
            .records_content(self.catalog.is_public(dataset_id))
    }

    /// Does the work that the principal's first question would otherwise have to wait for.
    pub async fn warm_up(&self, principal: &Principal) {
        let Ok(dataset) = self.catalog.open(principal, None).await else {
            return;
        };
        let local_model = self.model.local();
        tokio::join!(
            dataset.agent().warm_up(local_model.as_deref()),
            dataset.inspected_schema()
        );
    }

    /// Takes up changed files, unloads idle uploads and deletes old conversations, until the service closes.
    pub async fn run_maintenance(&self) {
        let maintenance = async {
            tokio::join!(
                self.server_data.watch_folders(),
                self.uploads.run_maintenance(),
                self.conversations.enforce_retention()
            )
        };
        self.closing.run_until_cancelled(maintenance).await;
    }

    pub async fn check_health(&self) -> Result<()> {
        if self.admission.is_closed() {
            return Err(ServiceError::ShuttingDown);
        }
        Ok(self.store.ping().await?)
    }

    /// Refuses new turns, and resolves when the running ones have ended.
    pub async fn drain(&self) {
        self.admission.close();
        self.runner.wait_for_turns().await;
    }

    /// Ends the running turns as interrupted.
    pub fn close(&self) {
        self.closing.cancel();
    }

    /// Resolves once [`Self::close`] has been called.
    pub async fn closed(&self) {
        self.closing.cancelled().await;
    }

    /// Closes, waits for the turns to be saved, stops the local model, and sends the last spans.
    pub async fn shut_down(&self) {
        self.close();
        self.drain().await;
        tokio::join!(self.model.shut_down(), self.telemetry.shut_down());
    }
}
