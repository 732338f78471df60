import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findViolations } from '../../scripts/lib/layers.mjs';

const EMPTY = ['model/mod.rs', 'model/a.rs', 'model/b.rs', 'store/mod.rs', 'render/mod.rs'];
const check = (files) =>
  findViolations(new Map([...EMPTY.map((file) => [file, '']), ...Object.entries(files)]));

test('a layer may use those before it, and name any in a comment or a string', () => {
  const files = {
    'store/mod.rs': 'use crate::model::{a::A, b::B};',
    'model/a.rs': '// crate::store::Store\nconst TEXT: &str = "clap::Args"; use super::b::B;',
  };
  assert.deepEqual(check(files), []);
});

test('a use of a later layer is found, however it is written', () => {
  for (const source of [
    'use crate::store::Store;',
    'use crate::{model::b::B, store::{self, Store}};',
    'fn f() { crate::store::open(); }',
    'use super::super::store::*;',
  ]) {
    assert.deepEqual(check({ 'model/a.rs': source }), [
      'model/a.rs uses store/, which is a later layer',
    ]);
  }
});

test('a circle is found between files, and between a file and its mod.rs', () => {
  assert.deepEqual(check({ 'model/a.rs': 'use super::b::B;', 'model/b.rs': 'use super::a::A;' }), [
    'a circle: model/a → model/b → model/a',
  ]);
  assert.deepEqual(check({ 'model/mod.rs': 'pub use a::A;', 'model/a.rs': 'use super::Shared;' }), [
    'a circle: model → model/a → model',
  ]);
});

test('flags, HTTP and HTML stay in their layers, and rendering never asks the store', () => {
  assert.deepEqual(
    check({
      'model/a.rs': '#[derive(clap::Args)] struct A;',
      'store/mod.rs': 'use axum::Json; use maud::html;',
      'render/mod.rs': 'use crate::store::Store;',
      'extra.rs': '',
    }),
    [
      'model/a.rs uses clap, which only cli/ may',
      'store/mod.rs uses axum, which only serve/ may',
      'store/mod.rs uses maud, which only render/ may',
      'render/mod.rs uses store/, but must be given an answer',
      'extra.rs is in none of the layers',
    ],
  );
});
