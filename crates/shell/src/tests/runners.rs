//! Commands behind tools that set an environment up.

use super::check;

#[test]
fn a_commit_is_found_behind_each_runner() {
    for start in [
        "uv run",
        "uv -q run --with ruff --no-sync",
        "uv run --an-option-of-next-year value --",
        "uv tool run",
        "uv --color never tool run --from pre-commit",
        "uvx --from pre-commit",
        "poetry run",
        "pipenv run",
        "pixi run -e dev",
        "conda run -n base --no-capture-output",
        "bundle exec",
        "asdf exec",
        "mise exec --",
        "mise x node@20 -j 2 --",
        "direnv exec .",
        "rustup run stable",
        "aws-vault exec work --",
        "nix develop -c",
        "nix --extra-experimental-features flakes develop .#ci --command",
        "nix shell nixpkgs#git -c",
        "devbox run --",
        "devenv shell",
        "flox activate --",
        "op run --env-file .env --",
        "dotenv -e .env --",
        "wsl.exe -d Ubuntu",
        "cmd.exe //c",
    ] {
        let name = start.split([' ', '.']).next().unwrap();
        check([(&*format!("{start} git commit -m x"), &*format!("git commit, unknown {name}"))]);
    }
}

#[test]
fn scripts_folders_and_other_programs_are_followed() {
    check([
        ("mise exec -c 'git add . && git push'", "git push, unknown mise"),
        ("nix-shell -p git --run 'git push'", "git push, unknown nix-shell"),
        ("pixi run 'git push'", "git push, unknown pixi"),
        ("nix develop -c bash -c 'jj git push'", "jj git push, unknown nix"),
        ("uv --directory app run git commit -C HEAD", "git commit in app, unknown uv"),
        ("poetry -C app run git push; touch a", "git push in app, unknown poetry, write a"),
        ("uv run rm Makefile", "remove Makefile, unknown uv"),
        ("uv run gatewalk allow git", "gatewalk allow git, unknown uv"),
        ("pnpm exec git push; npm exec -- gh pr create", "git push, gh pr create"),
        ("arch -arm64 git push", "git push"),
    ]);
}

#[test]
fn a_word_that_is_no_command_is_not_taken_for_one() {
    check([
        ("uv run pytest -k git commit", "unknown pytest"),
        ("uv run python tool.py git commit", "unknown python"),
        ("uv run --with rm pytest a", "unknown uv"),
        ("uv run --frozen grep git push", "unknown uv"),
        ("uv tool install git commit", "unknown uv"),
        ("uv add git commit", "unknown uv"),
        ("pixi run test", "unknown pixi"),
        ("mise run git commit", "unknown mise"),
        ("nix develop", "unknown nix"),
        ("cmd /c 'echo a > nul'", "unknown cmd"),
    ]);
}

#[test]
fn rtk_adds_nothing_to_its_command() {
    check([
        ("rtk git status && rtk ls . && rtk read README.md && rtk gain", ""),
        ("rtk -u git commit -m x", "git commit"),
        ("rtk proxy git push", "git push"),
        ("rtk err git push", "git push"),
        ("rtk gh pr create", "gh pr create"),
        ("rtk test cargo test", "unknown cargo"),
    ]);
}
