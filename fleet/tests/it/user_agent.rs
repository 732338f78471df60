//! What is derived from user agents. The strings are made up, in each platform's grammar.

use loopscope::ingest::derive_from_user_agent;
use loopscope_summary::Labels;

/// `platform|browser|brand|model`.
fn derived(user_agent: &str) -> String {
    let mut labels = Labels::from([("device.userAgent".into(), user_agent.into())]);
    derive_from_user_agent(&mut labels);
    assert!(
        labels
            .values()
            .all(|value| value == user_agent || (!value.is_empty() && value == value.trim()))
    );
    ["platform", "browser", "brand", "model"]
        .map(|name| labels.get(name).map_or("", String::as_str))
        .join("|")
}

#[test]
fn each_platform_gives_what_its_grammar_holds() {
    for (system, rest, expected) in [
        ("SMART-TV; Tizen 2.4.1", "Version/2.4.1 TV", "tizen|WebKit 540|Samsung|"),
        ("SMART-TV; Tizen 4.0", "Version/4.0 TV", "tizen|Chromium 56|Samsung|"),
        ("SMART-TV; Tizen 11.0", "141.0.1.2/11.0 TV", "tizen|Chromium 141|Samsung|"),
        (
            "Tizen/7.0",
            "Chrome/94 HbbTV/1.6.1 (;Samsung;SmartTV2023:ZX1;a;b;)",
            "tizen|Chromium 94|Samsung|ZX1",
        ),
        ("Web0S; Linux", "Chrome/79.0.1.2 WebAppManager", "webos|Chromium 79||"),
        ("Web0S; Linux", "Chr0me/68.0.1 (LGE, 43ZZ100, wired)", "webos|Chromium 68|LG|43ZZ100"),
        (
            "Web0S",
            "Chrome/87.1 HbbTV/1.6.1 ( DRM; LGE/WORKS/Acme; A50 ; x;)",
            "webos|Chromium 87|Acme|A50",
        ),
        (
            "Linux",
            "Chrome/88.1 Model/Hisense-C1 VIDAA/7.0(Acme;SmartTV;A55;c/1;UHD)",
            "vidaa|Chromium 88|Acme|A55",
        ),
        (
            "Linux",
            "Chrome/112.1 (Philips, P1, wireless) WhaleTV/2.0 TitanOS/2.0",
            "titanos|Chromium 112|Philips|P1",
        ),
        (
            "Linux",
            "Chrome/122.1 TitanOS/3.1 (Vestel MB900 Acme)",
            "titanos|Chromium 122|Acme|MB900",
        ),
        (
            "Linux",
            "Chrome/108.1 TiVoOS/1.1 (Vestel MB901 VESTEL)",
            "tivoos|Chromium 108|Vestel|MB901",
        ),
        ("Linux", "Chrome/97.1 Model/C2 (Acme123;x;y;;) WhaleTV/3.1", "whaleos|Chromium 97|Acme|"),
        ("Linux", "Chrome/57.1 HbbTV/1.2.1 (;TPVision;P2;;;)", "hbbtv|Chromium 57|Philips|P2"),
        ("Linux", "HbbTV/1.1.1 (;;;;;) Presto/2.11", "hbbtv|Presto 2||"),
        ("Linux x86_64", "WPE Box/2.0 (Acme, Box2, Wired)", "wpe|WebKit 540|Acme|Box2"),
        (
            "Linux; Android 9; AFTMM Build/X1; wv",
            "Chrome/100.1 Mobile",
            "firetv|Chromium 100|Amazon|AFTMM",
        ),
        ("Linux; Android 9; AFTZZ99", "Chrome/100.1", "firetv|Chromium 100||AFTZZ99"),
        (
            "Linux; Kepler 1.2; AFTZZ01 user/9; wv",
            "Chrome/132.1",
            "vega|Chromium 132|Amazon|AFTZZ01",
        ),
        (
            "Linux; U; Android 12; en-gb; BRAVIA Z9 Build/X",
            "Chrome/99.1",
            "androidtv|Chromium 99|Sony|BRAVIA Z9",
        ),
        ("X11; Linux armv7l", "Chrome/91.1 CrKey/1.60", "chromecast|Chromium 91|Google|"),
        (
            "Linux",
            "Chrome/86.1 CrKey/1.0 VIZIO SmartCast(FW/1 Model/Z5-A1)",
            "smartcast|Chromium 86|Vizio|Z5-A1",
        ),
        (
            "Windows NT 10.0; Xbox; Xbox One",
            "Chrome/64.1 Edge/17.1",
            "xbox|EdgeHTML 17|Microsoft|Xbox One",
        ),
        ("PlayStation 5 9.99/SmartTV", "", "playstation|WebKit 540|Sony|PlayStation 5"),
        ("Windows NT 10.0; Win64", "Chrome/140.1 Edg/140.1", "desktop|Chromium 140||"),
        ("X11; Linux x86_64", "HeadlessChrome/141.1", "desktop|Chromium 141||"),
        ("iPhone; CPU iPhone OS 18_0 like Mac OS X", "Mobile/1", "mobile|WebKit 540||"),
        ("Linux; Android 10; K", "Chrome/139.1 Mobile", "mobile|Chromium 139||"),
    ] {
        let user_agent =
            format!("Mozilla/5.0 ({system}) AppleWebKit/540.1 (KHTML, like Gecko) {rest}");
        assert_eq!(derived(&user_agent), expected, "{user_agent}");
    }
}

#[test]
fn an_unknown_or_broken_string_gives_no_more_than_it_holds() {
    assert_eq!(derived("curl/8.1"), "|||");
    assert_eq!(derived("Tizen 4é Chrome/"), "tizen||Samsung|");
    assert_eq!(derived(&format!("HbbTV/1.1.1 (;Acme;{};)", "m".repeat(300))), "hbbtv||Acme|");
}

#[test]
fn what_the_device_gave_wins() {
    let mut labels = Labels::from([
        ("device.userAgent".into(), "Tizen 6.0".into()),
        ("brand".into(), "Acme".into()),
    ]);
    derive_from_user_agent(&mut labels);
    assert_eq!((&*labels["brand"], &*labels["platform"]), ("Acme", "tizen"));
}
