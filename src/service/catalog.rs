//! Finds a data set for a principal: the server's own data, or one of their uploads.

use std::sync::Arc;

use super::dataset::{Dataset, ScopedDataset};
use super::error::{Result, ServiceError};
use super::uploads::Uploads;
use crate::domain::{Principal, Upload};

pub struct Catalog {
    server_data: Dataset,
    uploads: Arc<Uploads>,
}

impl Catalog {
    pub(super) fn new(server_data: Dataset, uploads: Arc<Uploads>) -> Self {
        Self {
            server_data,
            uploads,
        }
    }

    /// The data that the settings name.
    pub fn server_data(&self, principal: &Principal) -> Arc<ScopedDataset> {
        self.server_data.scoped_for(principal)
    }

    /// Opens one of the principal's uploads, or the server's own data if no upload is given.
    pub async fn open(
        &self,
        principal: &Principal,
        upload_id: Option<&str>,
    ) -> Result<Arc<ScopedDataset>> {
        match upload_id {
            Some(upload_id) => self.uploads.open(principal, upload_id).await,
            None => Ok(self.server_data(principal)),
        }
    }

    /// Opens the data set that a conversation refers to. The server may have been started on other data since.
    pub async fn open_by_dataset_id(
        &self,
        principal: &Principal,
        dataset_id: &str,
    ) -> Result<Arc<ScopedDataset>> {
        let upload_id = Upload::id_in(dataset_id);
        if upload_id.is_none() && dataset_id != self.server_data.id() {
            return Err(ServiceError::OtherData(dataset_id.to_owned()));
        }
        self.open(principal, upload_id).await
    }

    /// The id of the data set that [`Self::open`] would give. It checks that an upload exists, but does not load it.
    pub async fn dataset_id(
        &self,
        principal: &Principal,
        upload_id: Option<&str>,
    ) -> Result<String> {
        let Some(upload_id) = upload_id else {
            return Ok(self.server_data.id().to_owned());
        };
        self.uploads.read(principal, upload_id).await?;
        Ok(Upload::dataset_id(upload_id))
    }

    /// Whether that data set is known to hold nothing confidential.
    pub(super) fn is_public(&self, dataset_id: &str) -> bool {
        self.server_data.is_public() && dataset_id == self.server_data.id()
    }
}
