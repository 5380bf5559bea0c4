//! Finds a data set for a principal: the server's own data, or an upload that they may read.

use std::sync::Arc;

use super::access::{Authorizer, Resource};
use super::dataset::{Dataset, ScopedDataset};
use super::error::{Result, ServiceError};
use super::server_data::ServerData;
use super::uploads::Uploads;
use crate::domain::{Clearance, Language, Notes, Owner, Principal, Right, Upload};

pub struct Catalog {
    server_data: Arc<ServerData>,
    uploads: Arc<Uploads>,
    authorizer: Arc<Authorizer>,
}

impl Catalog {
    pub(super) fn new(
        server_data: Arc<ServerData>,
        uploads: Arc<Uploads>,
        authorizer: Arc<Authorizer>,
    ) -> Self {
        Self {
            server_data,
            uploads,
            authorizer,
        }
    }

    fn current(&self) -> Arc<Dataset> {
        self.server_data.current()
    }

    /// The id of the data that the settings name.
    pub fn server_data_id(&self) -> String {
        self.current().id().to_owned()
    }

    pub fn server_data_name(&self, language: Language) -> String {
        match &self.server_notes().title {
            Some(title) => title.text(language).to_owned(),
            None => self.server_data_id(),
        }
    }

    /// For their title and their credit, which are the same for everyone.
    pub fn server_notes(&self) -> Arc<Notes> {
        self.current().whole().notes().clone()
    }

    /// Opens an upload, or the server's own data if no upload is given.
    pub async fn open(
        &self,
        principal: &Principal,
        upload_id: Option<&str>,
    ) -> Result<Arc<ScopedDataset>> {
        if let Some(upload_id) = upload_id {
            return self.uploads.open(principal, upload_id).await;
        }
        let permit = self
            .authorizer
            .authorize(principal, Resource::ServerData, Right::Read)
            .await?;
        self.server_data.look_for_new_tables().await;
        Ok(self.current().scoped_for(&permit.policy).await)
    }

    /// Opens the data set that a conversation refers to. The server may have been started on other data since.
    pub async fn open_by_dataset_id(
        &self,
        principal: &Principal,
        dataset_id: &str,
    ) -> Result<Arc<ScopedDataset>> {
        let upload_id = Upload::id_in(dataset_id);
        if upload_id.is_none() && dataset_id != self.current().id() {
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
            return Ok(self.current().id().to_owned());
        };
        self.uploads.read(principal, upload_id).await?;
        Ok(Upload::dataset_id(upload_id))
    }

    /// What the principal may see of the rows that `author` has read from a data set. `None` if that is nothing. It
    /// does not need the data, which may be gone.
    pub(super) async fn clearance(
        &self,
        principal: &Principal,
        dataset_id: &str,
        author: &Owner,
    ) -> Result<Option<Clearance>> {
        let resource = Resource::dataset(dataset_id);
        let permit = match self
            .authorizer
            .authorize(principal, resource, Right::Read)
            .await
        {
            Err(ServiceError::NoDataset) => return Ok(None),
            outcome => outcome?,
        };
        let is_other_data =
            matches!(resource, Resource::ServerData) && dataset_id != self.current().id();
        let is_authors_alone = permit.is_presumed || is_other_data;
        Ok((!is_authors_alone || author == principal.id()).then(|| permit.policy.clearance()))
    }

    /// Whether that data set is known to hold nothing confidential.
    pub(super) fn is_public(&self, dataset_id: &str) -> bool {
        self.current().is_public() && dataset_id == self.current().id()
    }
}
