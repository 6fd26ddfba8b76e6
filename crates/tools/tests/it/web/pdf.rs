use std::io::Write;

use super::served;

fn stream(entries: &str, content: &[u8]) -> Vec<u8> {
    let head = format!("<< {entries} /Length {} >>\nstream\n", content.len());
    [head.as_bytes(), content, b"\nendstream"].concat()
}

fn says(words: &str) -> Vec<u8> {
    format!("BT /F 12 Tf 72 720 Td ({words}) Tj ET").into_bytes()
}

fn deflated(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

/// Two pages. The second has `entries`, draws `content`, and may draw `form` as `/X`.
fn pdf(entries: &str, content: Vec<u8>, form: &[u8]) -> Vec<u8> {
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count 2 /MediaBox [0 0 612 792] /Resources \
         << /Font << /F 5 0 R >> /XObject << /X 6 0 R >> >> >>"
            .into(),
        "<< /Type /Page /Parent 2 0 R /Contents 7 0 R >>".into(),
        format!("<< /Type /Page {entries} /Contents 8 0 R >>").into(),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".into(),
        stream("/Subtype /Form", form),
        stream("/Filter /FlateDecode", &deflated(&says("First page"))),
        content,
    ];
    let (mut file, mut table) = (b"%PDF-1.4\n".to_vec(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), &object, b"\nendobj\n"].concat());
    }
    let start = file.len();
    write!(file, "xref\n0 9\n{table}trailer\n<< /Size 9 /Root 1 0 R >>\nstartxref\n{start}\n%%EOF")
        .unwrap();
    file
}

const PARENT: &str = "/Parent 2 0 R";

#[tokio::test]
async fn a_pdf_gives_its_words_page_by_page_whatever_it_is_called() {
    let file = pdf(PARENT, stream("", b"/X Do"), &says("In a form"));
    for content_type in ["application/pdf", "application/octet-stream"] {
        let text = served(content_type, file.clone()).await.unwrap();
        assert_eq!(text, "[PDF page 1]\nFirst page\n\n[PDF page 2]\nIn a form");
    }
}

#[tokio::test]
async fn a_damaged_page_costs_only_itself() {
    for file in [
        pdf(PARENT, stream("", b"BT /Missing 12 Tf (a) Tj ET"), b""),
        pdf(PARENT, stream("", b"/X Do"), b"/X Do /X Do"),
        pdf("/Parent 4 0 R", stream("", &says("Its own parent")), b""),
    ] {
        let text = served("application/pdf", file).await.unwrap();
        assert_eq!(text, "[PDF page 1]\nFirst page\n\n[PDF page 2 cannot be read]");
    }
}

#[tokio::test]
async fn a_file_that_is_cut_short_or_inflates_without_end_is_refused() {
    let whole = pdf(PARENT, stream("", &says("Second")), b"");
    for cut in [0, 9, whole.len() / 2, whole.len() - 20] {
        let error = served("application/pdf", &whole[..cut]).await.unwrap_err().to_string();
        assert!(error.contains("the PDF is damaged"), "{error}");
    }
    // Flushed blocks can be repeated, which is quicker than compressing it all.
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(&[b' '; 1 << 16]).and_then(|()| encoder.flush()).unwrap();
    let huge = [b"\x78\x01".to_vec(), encoder.get_ref().repeat(600)].concat();
    let twice = stream("/Filter [/FlateDecode /FlateDecode]", &deflated(&huge));
    let error = served("application/pdf", pdf(PARENT, twice, b"")).await.unwrap_err();
    assert!(error.to_string().ends_with("too large once decompressed"), "{error}");
}

#[test]
fn the_parsers_panics_are_not_printed() {
    let test = "web::pdf::a_damaged_page_costs_only_itself";
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    let output = command.args([test, "--exact", "--nocapture"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}
