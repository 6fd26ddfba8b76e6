use std::fs;

use jig_files::{Text, TextError};
use proptest::prelude::*;

use crate::{project, seeded};

#[test]
fn an_edit_keeps_the_encoding() {
    let cases: [(&[u8], &[u8]); 5] = [
        (b"\xC3\xA9\r\n", b"\xC3\xA9"),
        (b"\xEF\xBB\xBF\xC3\xA9\r\n", b"\xEF\xBB\xBF\xC3\xA9"),
        (b"\xFF\xFE\xE9\0\r\0\n\0", b"\xFF\xFE\xE9\0"),
        (b"\xFE\xFF\0\xE9\0\r\0\n", b"\xFE\xFF\0\xE9"),
        (b"\xE9\r\n", b"\xE9"),
    ];
    for (stored, edited) in cases {
        let text = Text::decode(stored).unwrap();
        assert_eq!(text.as_str(), "é\r\n");
        assert_eq!(text.encode().unwrap(), stored);
        assert_eq!(text.with_content("é").encode().unwrap(), edited);
    }
}

/// Expects `stored` to read as `shown`, and `added` to be appended as these bytes or be refused.
#[track_caller]
fn check(stored: &[u8], shown: &str, added: &str, expected: Result<&[u8], &str>) {
    let text = Text::decode(stored).unwrap();
    assert_eq!(text.as_str(), shown);
    match (text.with_content(format!("{shown}{added}")).encode(), expected) {
        (Ok(bytes), Ok(tail)) => assert_eq!(bytes, [stored, tail].concat()),
        (Err(error), Err(words)) => assert!(error.to_string().contains(words), "{error}"),
        (actual, expected) => panic!("expected {expected:?}, got {actual:?}"),
    }
}

#[test]
fn legacy_encodings_are_detected() {
    let cases = [
        (encoding_rs::WINDOWS_1252, "# “Größe” für Müller\n", "€"),
        (encoding_rs::WINDOWS_1250, "# Příliš žluťoučký kůň úpěl ďábelské ódy, říká učitel\n", "ř"),
        (encoding_rs::WINDOWS_1251, "x = 1  # Количество попыток\n", "ж"),
        (encoding_rs::SHIFT_JIS, "x = 1  # 再試行の回数を表示する\n", "能"),
        (encoding_rs::GBK, "x = 1  # 显示重试的次数和结果\n", "码"),
    ];
    for (encoding, shown, added) in cases {
        let stored = encoding.encode(shown).0;
        check(&stored, shown, added, Ok(&encoding.encode(added).0));
        check(
            &stored,
            shown,
            "🦀",
            Err(&format!("in {}, which cannot hold '🦀'", encoding.name())),
        );
    }
}

#[test]
fn a_character_is_never_written_as_another() {
    check(b"caf\xE9", "café", "ñ", Ok(b"\xF1"));
    check(b"caf\xE9", "café", "€", Err("in ISO-8859-1, which cannot hold '€'"));
    check(b"# coding: shift_jis\n", "# coding: shift_jis\n", "¥", Err("cannot hold '¥'"));
    check(b"a", "a", "\0", Err("NUL"));
}

#[test]
fn a_declaration_decides() {
    check(b"# coding: koi8_r\n\xD6", "# coding: koi8_r\nж", "ж", Ok(b"\xD6"));
    for (ascii, expected) in [
        ("#!/bin/python\n# -*- coding: latin-1 -*-\n", &b"\xE9"[..]),
        ("<?xml version=\"1.0\" encoding=\"windows-1252\"?>", b"\xE9"),
        ("# coding: utf-8\n", b"\xC3\xA9"),
        ("open(path, encoding='latin-1')\n", b"\xC3\xA9"),
        ("\n\n# coding: latin-1\n", b"\xC3\xA9"),
    ] {
        check(ascii.as_bytes(), ascii, "é", Ok(expected));
    }
    let converted = Text::decode(b"# coding: latin-1\n").unwrap().with_content("é");
    assert_eq!(converted.encode().unwrap(), "é".as_bytes());
}

#[test]
fn a_stray_byte_does_not_make_utf8_legacy() {
    check(b"\xC3\xA9 \xE9", "é \u{10FFE9}", "→", Ok("→".as_bytes()));
    check(b"\xEF\xBB\xBF\xE9\xE9", "\u{10FFE9}\u{10FFE9}", "é", Ok("é".as_bytes()));
}

#[test]
fn an_encoding_that_is_not_read_is_named() {
    let message = |bytes| Text::decode(bytes).unwrap_err().to_string();
    assert!(message(b"\xFF\xFE\0\0a\0\0\0").contains("UTF-32"));
    assert!(message(b"x\0=\x001\0\n\0").contains("UTF-16 without a byte order mark"));
    assert!(message(b"\0x\0=\x001\0\n").contains("UTF-16 without a byte order mark"));
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn whatever_is_read_is_written_back_exactly(
        head in prop::sample::select(vec![
            &b""[..], b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF", b"# coding: sjis\n",
            b"# coding: big5\n", b"\xC3\xA9\xC3\xA9\xF4\x8F\xBF\xA9",
        ]),
        body in prop::collection::vec(32..=255_u8, 0..12),
    ) {
        let stored = [head, &body].concat();
        if let Ok(text) = Text::decode(&stored) {
            prop_assert_eq!(text.with_content(text.as_str()).encode().unwrap(), stored);
        }
    }
}

#[test]
fn binary_is_refused() {
    for bytes in [&b"a\0b"[..], b"\x89PNG\r\n\x1A\n", b"\xFF\xFEa", b"\xFF\xFE\0\xD8"] {
        assert_eq!(Text::decode(bytes), Err(TextError::Binary), "{bytes:?}");
    }
}

#[test]
fn errors_name_the_path_as_given() {
    let (_outer, root) = project(&[("src/blob", "\0")]);
    fs::File::create(root.path().join("huge"))
        .unwrap()
        .set_len(Text::MAX_BYTES as u64 + 1)
        .unwrap();
    let message = |path| root.read_text(path).unwrap_err().to_string();
    assert_eq!(message("src/b.py"), "`src/b.py` does not exist");
    assert_eq!(message("src"), "`src` is a folder, not a file");
    assert_eq!(message("src/blob"), "`src/blob`: the file is binary, not text");
    assert_eq!(message("huge"), "`huge`: the file is larger than the limit of 16 MiB");
}

#[test]
fn a_few_western_words_are_not_taken_for_another_script() {
    let words = [
        "café",
        "naïve",
        "Größe",
        "señor",
        "déjà",
        "© 2020",
        "±5°C",
        "µs",
        "Ångström",
        "ação",
        "blåbær",
        "crème",
        "«oui»",
        "¿qué?",
        "ÄÖÜ",
        "éèàù",
        "£5",
        "½",
        "Noël",
        "però",
    ];
    for (first, second) in words.iter().flat_map(|a| words.iter().map(move |b| (a, b))) {
        let shown = format!("# {first}\nname = \"{second} {first}\"\n");
        let text = Text::decode(&encoding_rs::WINDOWS_1252.encode(&shown).0).unwrap();
        assert_eq!(text.as_str(), shown);
    }
}
