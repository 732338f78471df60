//! What is derived from user agents. The strings are made up, in each platform's grammar.

use loopscope::model::dimensions::family;
use loopscope::model::user_agent::{derive_from_user_agent, reread};
use loopscope_summary::Labels;

/// `platform|browser|brand|model`.
fn derived(user_agent: &str) -> String {
    values(user_agent, &["platform", "browser", "brand", "model"])
}

fn values(user_agent: &str, names: &[&str]) -> String {
    let mut labels = Labels::from([("device.userAgent".into(), user_agent.into())]);
    derive_from_user_agent(&mut labels);
    assert!(
        labels
            .values()
            .all(|value| value == user_agent || (!value.is_empty() && value == value.trim()))
    );
    let values = names.iter().map(|name| labels.get(*name).map_or("", String::as_str));
    values.collect::<Vec<_>>().join("|")
}

fn android(model: &str, rest: &str) -> String {
    format!("Mozilla/5.0 (Linux; {model}) AppleWebKit/537.36 Chrome/99.0.1.2 {rest}")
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
        (
            "Linux",
            "Chrome/97.1 Model/C2 (Acme123;WHALEOS1;y;;) WhaleTV/3.1",
            "whaleos|Chromium 97|Acme|",
        ),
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
        ("Linux; Android 10; K", "Chrome/139.1 Mobile", "android|Chromium 139||"),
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

#[test]
fn an_android_string_keeps_its_model_and_is_a_tv_only_if_it_shows_that() {
    for (system, rest, expected) in [
        ("Android 11; Z9 Max Build/R1; wv", "Mobile Safari/537.36", "android|Z9 Max"),
        ("arm_64; Android 9; Q7", "Safari/537.36", "android|Q7"),
        ("U; Android 7.1; zh_CN; Z9 (2021) Build/N1", "", "android|Z9 (2021)"),
        ("Android 10; K", "Mobile Safari/537.36", "android|"),
        ("Android 9; Build/P1", "", "android|"),
        ("Android 11; 43ZZ900 Build/R1; wv", "Mobile Safari/537.36", "androidtv|43ZZ900"),
        ("Android 11; AC-LED55Z1", "Mobile Safari/537.36", "androidtv|AC-LED55Z1"),
        ("Android 12; Acme Google TV", "Mobile Safari/537.36", "androidtv|Acme Google TV"),
        ("arm; Android 9; Acme Stick 2", "", "androidtv|Acme Stick 2"),
        ("Android 9; Z9", "YaBrowser/24.1 (lite) TV Safari/537.36", "androidtv|Z9"),
        ("Android 9; Z9", "YaBrowser/24.1 (lite) Safari/537.36 TV", "androidtv|Z9"),
        ("Android armv8l", "HbbTV/1.5.1 (+DRM; Acme; MB900; 1.0; ;)", "androidtv|MB900"),
    ] {
        assert_eq!(values(&android(system, rest), &["platform", "model"]), expected, "{system}");
    }
}

#[test]
fn no_phone_tablet_or_desktop_is_taken_for_a_tv() {
    let known = "SM-S928B,SAMSUNG SM-A556E,SM-X710,SM-J700M DTV,Pixel 9 Pro,Redmi Note 13,POCO F5,\
        M2101K6G,23129RAA4G,2409BRN2CA,24069PC21G,moto g(60),moto g84 5G,motorola edge 50,CPH2581,\
        RMX3710,V2250,vivo 1906,ONEPLUS A6013,Infinix X6831,TECNO KI5k,ELE-L29,BTV-W09,LM-K500,\
        Nokia G21,XQ-DC54,Lenovo TB-X606F,KFTRWI";
    let others = "K,Acme Smart 7,Smartphone X,A142,FP5,SC-51A,LE2123,5059D,Twist TV,Z5 DTV,HOT 40i";
    for (models, expected) in [(known, "mobile"), (others, "android")] {
        for model in models.split(',') {
            // An app's own token, and the id of the build, can hold any letters.
            for rest in ["Mobile Safari/537.36", "Safari/537.36", "Mobile AcmeTV/3.1 IPTV/2"] {
                let user_agent = android(&format!("Android 14; {model} Build/STVB1; wv"), rest);
                assert_eq!(values(&user_agent, &["platform"]), expected, "{user_agent}");
            }
        }
    }
    for (user_agent, expected) in [
        ("Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0", "android|"),
        ("Mozilla/5.0 (iPad; CPU OS 18_1 like Mac OS X) Mobile/15E148 AcmeTV/3", "mobile|"),
        ("Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/18.1 Safari/605.1", "desktop|"),
        (
            "Mozilla/5.0 (Windows NT 10.0; Win64; x64) Chrome/140.0 OPR/120.0 (Edition std)",
            "desktop|",
        ),
        ("Mozilla/5.0 (X11; Ubuntu; Linux x86_64; rv:140.0) Firefox/140.0", "desktop|"),
        ("Mozilla/5.0 (X11; CrOS aarch64 16000.1.0) Chrome/138.0 Safari/537.36", "desktop|"),
        (
            "Mozilla/5.0 (X11; Linux x86_64) Cobalt/25 Starboard/16, A_DESKTOP_B_2025/1 (C, D)",
            "desktop|",
        ),
    ] {
        assert_eq!(values(user_agent, &["platform", "model"]), expected, "{user_agent}");
    }
}

#[test]
fn each_form_gives_its_model_chipset_and_firmware() {
    for (user_agent, expected) in [
        ("VIDAA/7.0(Acme;SmartTV;A55;MTK1/V1.2;UHD;A5;)", "vidaa|Acme|A55|MTK1|V1.2"),
        ("VIZIO SmartCast(Conjure/X-1 FW/2.3-1 Model/Z5-A1)", "smartcast|Vizio|Z5-A1||2.3-1"),
        ("Cobalt/25.lts Starboard/16, Op_TV_C9_2024/F1.2 (Acme, Z9)", "cobalt|Acme|Z9|C9|F1.2"),
        ("Cobalt/22.lts Starboard/13, Op_STB_C9_2021/F1 (Acme, Z9, Wired)", "cobalt|Acme|Z9|C9|F1"),
        ("HbbTV/1.5.1 (+DRM; CUS:Acme; Z9; 3.1; 1.0; ;)", "hbbtv|Acme|Z9||3.1"),
        ("HbbTV/1.5.1 (;Hisense;SmartTV_2031;V0000.1;55Z9;x;)", "hbbtv|Hisense|55Z9||V0000.1"),
        ("Web0S HbbTV/1.6.1 (; LGE; 43ZZ1; WEBOS29 01.02.03; x;)", "webos|LG|43ZZ1||01.02.03"),
        ("Web0S HbbTV/1.6.1 (; LGE; HOTEL-TV; 43ZZ1; WEBOS29 01.02; x;)", "webos|LG|43ZZ1||01.02"),
        ("LG Browser/6.0(+TUNER; LGE; 43ZZ1; 04.05; 1;); LG NetCast.TV", "smarttv|LG|43ZZ1||04.05"),
        ("Model/B1(Acme;50Z9;205.1;x) WhaleTV/2.0", "whaleos|Acme|50Z9||205.1"),
        ("Presto/2.12 MB99/3.1.a (Acme, Si2199LG32, wired)", "smarttv|Acme|MB99||3.1.a"),
        ("Model/Vestel-MB901 VSTVB FVC/8.0 (Acme; MB901; ) SmartTvA/3", "smarttv|Acme|MB901||"),
        ("NETTV/4.5 TV/V8 Acme,49Z9,wireless", "smarttv|Acme|49Z9||"),
        ("SonyCEBrowser/1.0 (BDPlayer; BDP99; x)", "smarttv||BDP99||"),
        ("(DTV) AQUOSBrowser/1.0 AQUOS-AS/2.0 LC-99Z9", "smarttv||LC-99Z9||"),
        ("BrightSign/9.1 (ZZ999) (X11; Linux aarch64)", "smarttv||ZZ999||9.1"),
        ("(QtEmbedded; U; Linux; C) MAG999 stbapp ver: 9", "smarttv||MAG999||"),
        ("Presto/2.10 (avui/tv;avdn/Acme-v.tv.2031)", "smarttv|Acme|v.tv.2031||"),
        ("Mozilla/5.0 (Nintendo Switch; WebApplet)", "nintendo|Nintendo|Nintendo Switch||"),
        ("Mozilla/5.0 (PLAYSTATION 3 4.99)", "playstation|Sony|PlayStation 3||"),
    ] {
        let names = ["platform", "brand", "model", "chipset", "firmware"];
        assert_eq!(values(user_agent, &names), expected, "{user_agent}");
    }
}

#[test]
fn a_model_joins_a_family_only_if_the_string_names_that_brand() {
    let family_of = |user_agent: &str, given: &[(&str, &str)]| {
        let mut labels = labels(&[given, &[("device.userAgent", user_agent)]].concat());
        derive_from_user_agent(&mut labels);
        family(&labels)
    };
    let nameless = android("Android 11; 55U900Z", "");
    assert_eq!(family_of("VIDAA/7.0(Hisense;SmartTV;55U900Z;c/1)", &[]), "Hisense U900Z");
    assert_eq!(family_of("VIDAA/7.0(Acme;SmartTV;55U900Z;c/1)", &[]), "55U900Z");
    assert_eq!(family_of(&nameless, &[]), "55U900Z");
    assert_eq!(family_of(&nameless, &[("brand", "HISENSE")]), "Hisense U900Z");
    assert_eq!(family_of(&nameless, &[("device.family", "Ours")]), "Ours");
    assert_eq!(family_of("HbbTV/1.5.1 (;Samsung;SmartTV2020:UTU9900;;;)", &[]), "Samsung TU9900");
}

#[test]
fn a_model_from_a_client_hint_tells_what_the_string_hides() {
    let reduced = android("Android 10; K", "Mobile");
    for (user_agent, model, expected) in [
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/140.0 Edg/140.0", "Xbox", "xbox|Microsoft|Xbox"),
        (&reduced, "55U900Z", "androidtv||55U900Z"),
        (&reduced, "Pixel 9", "mobile||Pixel 9"),
        (&reduced, "Z9", "android||Z9"),
    ] {
        let mut labels = labels(&[("device.userAgent", user_agent), ("model", model)]);
        derive_from_user_agent(&mut labels);
        let brand = labels.get("brand").map_or("", String::as_str);
        assert_eq!(format!("{}|{brand}|{}", labels["platform"], family(&labels)), expected);
    }
}

fn labels(pairs: &[(&str, &str)]) -> Labels {
    pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
}

#[test]
fn rereading_replaces_only_what_the_first_release_misread() {
    let phone_like = android("Android 11; Z9", "Mobile");
    let hisense = "HbbTV/1.5.1 (;Acme;SmartTV_2031;V0000.1;55Z9;x;)";
    for (user_agent, stored, expected) in [
        (&*phone_like, &[("platform", "mobile")][..], "android||Z9"),
        (&phone_like, &[("platform", "androidtv"), ("model", "Ours")], "androidtv||Ours"),
        (&phone_like, &[("platform", "desktop")], "desktop||Z9"),
        ("(X11; Linux x86_64) Coolita OS", &[("platform", "desktop")], "smarttv||"),
        ("(iPhone)", &[("platform", "mobile")], "mobile||"),
        (hisense, &[("model", "SmartTV_2031")], "hbbtv|Acme|55Z9"),
        ("HbbTV/1.1.1 (; CUS:SHARP; MB99;;)", &[("brand", "CUS:SHARP")], "hbbtv|Sharp|MB99"),
    ] {
        let mut labels = labels(&[stored, &[("device.userAgent", user_agent)]].concat());
        reread(&mut labels);
        let once = labels.clone();
        reread(&mut labels);
        assert_eq!(labels, once);
        let read = ["platform", "brand", "model"].map(|name| once.get(name).map_or("", |v| v));
        assert_eq!(read.join("|"), expected, "{user_agent}");
    }
}
