use super::served;

#[tokio::test]
async fn html_becomes_its_content_as_light_markdown() {
    let html = r##"<!doctype html><title>Fees &amp; rates</title><style>p { color: red }</style>
        <header>Site banner</header><nav><a href="/">Home</a></nav>
        <main><h1>Rates<a href="#rates">¶</a></h1><script>track()</script>
        <p>See the <a href="../api?x=1">API</a>,
           or call <code>rate()</code> <b>twice</b>.<span hidden>Unseen.</span></p>
        <ul><li>One<ol><li>Two</li></ol></li></ul>
        <pre>def rate():
    return <span>2</span> &lt; 3</pre>
        <table><tr><th>Name</th><th>Default</th></tr><tr><td>rate</td><td>2</td></tr></table>
        <img src="data:image/png;base64,AAAA" alt="A chart"></main><footer>Legal</footer>"##;
    insta::assert_snapshot!(served("text/html", html).await.unwrap(), @r"
    Title: Fees & rates

    # Rates¶

    See the [API](SITE/api?x=1), or call rate() twice.
    - One
      1. Two

    def rate():
        return 2 < 3

    Name | Default
    rate | 2
    [image: A chart]
    ");
}

#[tokio::test]
async fn odd_pages_still_give_their_words() {
    let deep = format!("{}deep<script>x</script>", "<div><span>".repeat(1000));
    let quoted = "<blockquote>".repeat(300) + "quoted";
    let based = format!("<base href=/{}/><a href=a>A</a>", "x".repeat(1000));
    let long = "word ".repeat(500) + "end";
    for (content_type, html, expected) in [
        ("text/html", "<main></main><p>Outside", "Outside"),
        (
            "text/html",
            "<body><div id=app></div><noscript>Needs scripts</noscript>",
            "Needs scripts",
        ),
        (
            "text/html",
            "<base href=/v2/><a href=a>A</a> <a href=javascript:x>B</a>",
            "[A](SITE/v2/a) B",
        ),
        ("text/html", "<table><tr><td colspan=4000000000>a<td><tr><tr><td>b", "a |\nb"),
        ("text/html", "a\u{1b}[2Jb", "a[2Jb"),
        ("text/html", &deep, "deep"),
        ("text/html", &long, &long),
        ("text/html", "<ol start=9223372036854775807><li>a<li>b", "1. a\n2. b"),
        ("text/html", &quoted, &("> ".repeat(16) + "quoted")),
        ("text/html", &based, "A"),
        ("text/html", "", ""),
        ("application/octet-stream", "<html><p>Mislabelled", "Mislabelled"),
        ("text/plain", "<html>\r\n  <p>Source", "<html>\n  <p>Source"),
        ("application/json", r#"{"a": 1}"#, r#"{"a": 1}"#),
    ] {
        assert_eq!(served(content_type, html).await.unwrap(), expected);
    }
    let image = served("image/png", *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").await.unwrap_err();
    assert!(image.to_string().ends_with("16 bytes of image/png, not text, HTML or a PDF"));
}

#[tokio::test]
async fn charsets_come_from_the_mark_the_header_or_the_page() {
    let equiv = b"<META HTTP-EQUIV=Content-Type CONTENT='text/html; charset=Shift_JIS'>\x93\xfa";
    let cases: [(&str, &[u8], &str); 9] = [
        ("text/plain; charset=\"ISO-8859-1\"", b"caf\xe9", "café"),
        ("text/plain; charset=latin1", b"\xef\xbb\xbfcaf\xc3\xa9", "café"),
        ("text/plain", b"\xff\xfeh\0i\0", "hi"),
        ("text/plain", b"caf\xe9", "café"),
        ("text/plain", b"caf\xc3\xa9 \xff", "café \u{fffd}"),
        ("text/plain; charset=nonsense", b"caf\xc3\xa9", "café"),
        ("text/html", b"<meta charset=windows-1251>\xe4\xe0", "да"),
        ("text/html; charset=utf-8", b"<meta charset=windows-1251>\xd0\xb4", "д"),
        ("text/html", equiv, "日"),
    ];
    for (content_type, body, expected) in cases {
        assert_eq!(served(content_type, body).await.unwrap(), expected);
    }
}
