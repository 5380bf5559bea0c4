//! What the service does between requests, and how it stops.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{Result, Service, ServiceError};

const RETENTION_INTERVAL: Duration = Duration::from_secs(3600);

impl Service {
    /// Does ahead of the first question what it would have to wait for.
    pub async fn warm_up(&self) {
        self.dataset
            .agent
            .warm_up(self.model.local().as_deref())
            .await;
    }

    /// It ends when the service closes.
    pub async fn keep_house(&self) {
        self.closing
            .run_until_cancelled(async {
                tokio::join!(self.look_after_uploads(), self.forget_old_conversations())
            })
            .await;
    }

    async fn forget_old_conversations(&self) {
        let Some(days) = self.settings.server.retention_days else {
            return;
        };
        loop {
            let cutoff =
                Timestamp::now().checked_sub(SignedDuration::from_hours(24 * i64::from(days)));
            match self
                .store
                .remove_older_than(cutoff.unwrap_or(Timestamp::MIN))
                .await
            {
                Ok(count) => {
                    tracing::info!("{count} conversations were past their retention period.")
                }
                Err(error) => tracing::warn!("{error}"),
            }
            tokio::time::sleep(RETENTION_INTERVAL).await;
        }
    }

    pub async fn check_health(&self) -> Result<()> {
        if self.admission.is_closed() {
            Err(ServiceError::ShuttingDown)
        } else {
            Ok(self.store.ping().await?)
        }
    }

    /// Refuses new turns, and resolves when the others have ended.
    pub async fn drain(&self) {
        self.admission.close();
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Ends the running turns as interrupted.
    pub fn close(&self) {
        self.closing.cancel();
    }

    /// Resolves once [`Self::close`] has been called.
    pub async fn closing(&self) {
        self.closing.cancelled().await;
    }

    /// Closes, waits for the turns to be saved, stops the local model, and sends the last spans.
    pub async fn shut_down(&self) {
        self.close();
        self.drain().await;
        tokio::join!(self.model.shut_down(), self.telemetry.shut_down());
    }
}
