//! llama.cpp's functions that write and quantise a GGUF file. The `llama-cpp-2` crate does not wrap them.
//!
//! Each unsafe call takes the two contexts, which live as long as [`Gguf`], and strings or arrays that it copies.

use std::ffi::CString;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{bail, ensure};
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_sys_2 as sys;

/// A model of 80 layers has about 720.
const MAX_TENSORS: usize = 2000;
/// Quantising holds this much of a tensor at a time, so that it needs less memory than the model will.
const QUANTISING_BUFFER_BYTES: usize = 256 * 1024 * 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    F32,
    Bf16,
}

/// The header of a file: its metadata, and the list of its tensors.
pub struct Gguf {
    header: *mut sys::gguf_context,
    tensors: *mut sys::ggml_context,
    tensor_count: usize,
}

impl Gguf {
    pub fn new() -> Self {
        let parameters = sys::ggml_init_params {
            mem_size: MAX_TENSORS * unsafe { sys::ggml_tensor_overhead() },
            mem_buffer: std::ptr::null_mut(),
            no_alloc: true,
        };
        Self {
            header: unsafe { sys::gguf_init_empty() },
            tensors: unsafe { sys::ggml_init(parameters) },
            tensor_count: 0,
        }
    }

    pub fn set_text(&mut self, key: &str, text: &str) -> anyhow::Result<()> {
        let (key, text) = (CString::new(key)?, CString::new(text)?);
        unsafe { sys::gguf_set_val_str(self.header, key.as_ptr(), text.as_ptr()) };
        Ok(())
    }

    pub fn set_count(&mut self, key: &str, count: u32) -> anyhow::Result<()> {
        let key = CString::new(key)?;
        unsafe { sys::gguf_set_val_u32(self.header, key.as_ptr(), count) };
        Ok(())
    }

    pub fn set_float(&mut self, key: &str, float: f32) -> anyhow::Result<()> {
        let key = CString::new(key)?;
        unsafe { sys::gguf_set_val_f32(self.header, key.as_ptr(), float) };
        Ok(())
    }

    pub fn set_flag(&mut self, key: &str, flag: bool) -> anyhow::Result<()> {
        let key = CString::new(key)?;
        unsafe { sys::gguf_set_val_bool(self.header, key.as_ptr(), flag) };
        Ok(())
    }

    pub fn set_integers(&mut self, key: &str, integers: &[i32]) -> anyhow::Result<()> {
        let key = CString::new(key)?;
        let (kind, data) = (sys::GGUF_TYPE_INT32, integers.as_ptr().cast());
        unsafe { sys::gguf_set_arr_data(self.header, key.as_ptr(), kind, data, integers.len()) };
        Ok(())
    }

    pub fn set_texts(&mut self, key: &str, texts: &[String]) -> anyhow::Result<()> {
        let key = CString::new(key)?;
        let texts = texts.iter().map(|text| CString::new(text.as_str()));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        let mut pointers: Vec<_> = texts.iter().map(|text| text.as_ptr()).collect();
        unsafe {
            sys::gguf_set_arr_str(
                self.header,
                key.as_ptr(),
                pointers.as_mut_ptr(),
                texts.len(),
            )
        };
        Ok(())
    }

    /// `shape` has the rows first, and ggml wants them last.
    pub fn add_tensor(
        &mut self,
        name: &str,
        shape: &[usize],
        precision: Precision,
    ) -> anyhow::Result<()> {
        self.tensor_count += 1;
        ensure!(
            self.tensor_count <= MAX_TENSORS,
            "The model has too many tensors."
        );
        let (rows, columns) = match *shape {
            [columns] => (1, columns),
            [rows, columns] => (rows, columns),
            _ => bail!("{name} is not a vector or a matrix."),
        };
        let kind = match precision {
            Precision::F32 => sys::GGML_TYPE_F32,
            Precision::Bf16 => sys::GGML_TYPE_BF16,
        };
        let name = CString::new(name)?;
        let (rows, columns) = (rows.try_into()?, columns.try_into()?);
        unsafe {
            let tensor = sys::ggml_new_tensor_2d(self.tensors, kind, columns, rows);
            sys::ggml_set_name(tensor, name.as_ptr());
            sys::gguf_add_tensor(self.header, tensor);
        }
        Ok(())
    }

    /// Each tensor's data must be padded to a multiple of this.
    pub fn alignment(&self) -> usize {
        unsafe { sys::gguf_get_alignment(self.header) }
    }

    /// Returns the file, for the data of the tensors to be added in their order.
    pub fn write_header(&self, path: &Path) -> anyhow::Result<File> {
        let name = c_path(path)?;
        let is_written = unsafe { sys::gguf_write_to_file(self.header, name.as_ptr(), true) };
        ensure!(is_written, "Cannot write {}", path.display());
        Ok(File::options().append(true).open(path)?)
    }
}

impl Drop for Gguf {
    fn drop(&mut self) {
        unsafe {
            sys::gguf_free(self.header);
            sys::ggml_free(self.tensors);
        }
    }
}

pub fn quantisation(name: &str) -> anyhow::Result<sys::llama_ftype> {
    Ok(match name.to_uppercase().as_str() {
        "Q4_0" => sys::LLAMA_FTYPE_MOSTLY_Q4_0,
        "Q4_K_M" => sys::LLAMA_FTYPE_MOSTLY_Q4_K_M,
        "Q5_K_M" => sys::LLAMA_FTYPE_MOSTLY_Q5_K_M,
        "Q6_K" => sys::LLAMA_FTYPE_MOSTLY_Q6_K,
        "Q8_0" => sys::LLAMA_FTYPE_MOSTLY_Q8_0,
        _ => {
            bail!("Weights can be built as Q4_0, Q4_K_M, Q5_K_M, Q6_K or Q8_0, and not as {name}.")
        }
    })
}

pub fn quantise(source: &Path, destination: &Path, kind: sys::llama_ftype) -> anyhow::Result<()> {
    let _backend = LlamaBackend::init()?;
    let (source, destination) = (c_path(source)?, c_path(destination)?);
    let parameters = sys::llama_model_quantize_params {
        ftype: kind,
        max_buf_size: QUANTISING_BUFFER_BYTES,
        ..unsafe { sys::llama_model_quantize_default_params() }
    };
    let status =
        unsafe { sys::llama_model_quantize(source.as_ptr(), destination.as_ptr(), &parameters) };
    ensure!(
        status == 0,
        "The weights could not be quantised. Check that the disk has room."
    );
    Ok(())
}

fn c_path(path: &Path) -> anyhow::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}
