//! A serializer that builds objects and arrays itself, and leaves every other value to `serde-wasm-bindgen`.
//!
//! That crate caches field names in a hash map, which would cost the ES5 script over a kilobyte to speed up something
//! that happens once in five minutes.

use js_sys::{Array, Object};
use serde::ser::{Impossible, Serialize, SerializeSeq, SerializeStruct, Serializer};
use serde_wasm_bindgen::{Error, Serializer as Leaves};
use wasm_bindgen::prelude::*;

type Result<T = JsValue> = std::result::Result<T, Error>;
type Unused = Impossible<JsValue, Error>;

#[wasm_bindgen]
extern "C" {
    /// An object or an array that is being filled.
    pub type Container;
    #[wasm_bindgen(method, indexing_setter)]
    fn set(this: &Container, key: JsValue, value: JsValue);
    #[wasm_bindgen(method)]
    fn push(this: &Container, value: JsValue);
}

pub(super) struct Objects;

macro_rules! leaves {
    ($($method:ident($type:ty))*) => {
        $(fn $method(self, value: $type) -> Result {
            Leaves::new().$method(value)
        })*
    };
}

macro_rules! unused {
    ($($method:ident($($type:ty),*) -> $output:ty;)*) => {
        $(fn $method(self, $(_: $type),*) -> Result<$output> {
            Err(JsValue::UNDEFINED.into())
        })*
    };
}

impl Serializer for Objects {
    type Ok = JsValue;
    type Error = Error;
    type SerializeSeq = Container;
    type SerializeStruct = Container;
    type SerializeTuple = Unused;
    type SerializeTupleStruct = Unused;
    type SerializeTupleVariant = Unused;
    type SerializeMap = Unused;
    type SerializeStructVariant = Unused;

    leaves! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_f32(f32)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_f64(f64)
        serialize_unit_struct(&'static str)
    }

    // A summary has none of these shapes.
    unused! {
        serialize_unit() -> JsValue;
        serialize_unit_variant(&'static str, u32, &'static str) -> JsValue;
        serialize_tuple(usize) -> Unused;
        serialize_tuple_struct(&'static str, usize) -> Unused;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Unused;
        serialize_map(Option<usize>) -> Unused;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Unused;
    }

    fn serialize_newtype_variant<T: ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result {
        Err(JsValue::UNDEFINED.into())
    }

    fn serialize_none(self) -> Result {
        Leaves::new().serialize_none()
    }

    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Result {
        value.serialize(self)
    }

    /// This is how a preserved JavaScript value arrives.
    fn serialize_newtype_struct<T: ?Sized + Serialize>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result {
        Leaves::new().serialize_newtype_struct(name, value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container> {
        Ok(Array::new().unchecked_into())
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Container> {
        Ok(Object::new().unchecked_into())
    }
}

/// Passing errors up would add a branch and its clean-up to every field, and no part of a summary can fail.
pub(super) fn to_js<T: ?Sized + Serialize>(value: &T) -> JsValue {
    value.serialize(Objects).unwrap_or_default()
}

impl SerializeSeq for Container {
    type Ok = JsValue;
    type Error = Error;

    fn serialize_element<T: ?Sized + Serialize>(&mut self, value: &T) -> Result<()> {
        self.push(to_js(value));
        Ok(())
    }

    fn end(self) -> Result {
        Ok(self.into())
    }
}

impl SerializeStruct for Container {
    type Ok = JsValue;
    type Error = Error;

    fn serialize_field<T: ?Sized + Serialize>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<()> {
        self.set(key.into(), to_js(value));
        Ok(())
    }

    fn end(self) -> Result {
        Ok(self.into())
    }
}
