//! The check sees each submodule at the commit that the work names.

use super::*;

const ALLOW_LOCAL: &str = "-c protocol.file.allow=always";

/// `shop` has the submodule `vendor/lib`, which has `inner`. The check notes their versions in `~/seen`.
fn shop() -> Shop {
    let shop = Shop::without_check();
    for name in ["inner", "lib"] {
        shop.repository(name);
        shop.write(&format!("{name}/version"), format!("{name} 1\n"));
        shop.commit_all(name);
    }
    shop.git(&format!("-C lib {ALLOW_LOCAL} submodule add -q ../inner"));
    shop.commit_all("lib");
    shop.git(&format!("-C shop {ALLOW_LOCAL} submodule add -q ../lib vendor/lib"));
    shop.write("shop/.gitignore", "build/\n");
    shop.commit_all("shop");
    shop.person(
        "check test -z \"$(git status --porcelain)\" && cd vendor/lib && cat version inner/version >>~/seen \
         && echo spoiled | tee version inner/left && mkdir -p ../../build && echo run >>../../build/runs \
         && cp ../../build/runs ~/runs",
    );
    shop
}

fn versions_checked(shop: &Shop) -> String {
    shop.tick();
    fs::read_to_string(shop.home().join("seen")).unwrap_or_else(|_| panic!("{}", shop.review(1)))
}

#[test]
fn submodules_come_from_the_checkouts_and_only_ignored_files_outlast_a_check() {
    let shop = shop();
    shop.git(&format!("-C shop {ALLOW_LOCAL} submodule update -q --init --recursive"));
    shop.begin("ren");
    shop.git(&format!("-C ren {ALLOW_LOCAL} submodule update -q --init"));
    for remote in ["lib", "inner"] {
        fs::remove_dir_all(shop.home().join(remote)).unwrap();
    }
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    assert_eq!(versions_checked(&shop), "lib 1\ninner 1\n");

    shop.write("ren/vendor/lib/version", "lib 2\n");
    shop.commit_all("ren/vendor/lib");
    shop.hand_in("ren", &[]);
    assert_eq!(versions_checked(&shop), "lib 1\ninner 1\nlib 2\ninner 1\n");
    assert_eq!(shop.check_runs(), 2);
    assert_eq!(shop.git("-C shop status --porcelain"), "");

    // The submodule that the last check left is not taken for a hook's change.
    shop.git_hook("pre-commit", "true");
    shop.approve("rev-001");
    shop.person("land rev-001").has("Landed");
}

#[test]
fn a_submodule_that_no_checkout_has_is_cloned_and_the_persons_config_stays_as_it_is() {
    let shop = shop();
    shop.git("-C shop submodule deinit -q --all");
    // The submodule's address is relative to this.
    shop.git(&format!("-C shop remote add origin {}", shop.home().join("shop").display()));
    shop.git("config --global protocol.file.allow always");
    let config = shop.git("-C shop config --local --list");
    shop.begin_and_hand_in("mika", &[("a.sh", "a\n")]);
    assert_eq!(versions_checked(&shop), "lib 1\ninner 1\n");
    assert_eq!(shop.git("-C shop config --local --list"), config);
}
