//! The first page of `--help`, which groups the commands by who uses them.

use clap::CommandFactory;

use super::Cli;

pub const GROUPS: [(&str, &str); 6] = [
    ("Every day", "init status approve allow waive report off on doctor demo"),
    ("What the agent runs for you", "quick new next verify widen restore note pause switch drop"),
    ("Tools for you and the agent", "api ui android models crash ticket memory explain"),
    ("A team's rules, and work without you", "rules skills trust tasks run ship stats"),
    ("Keeping the install", "setup update repair uninstall completions"),
    ("What a host runs", "hook mcp statusline"),
];

const EXAMPLES: &str = "\
Examples:
  gatewalk init                          Install into this repository, then start your agent there
  gatewalk status                        See where the work stands
  gatewalk explain 'git push'            Ask what the gates would say to a command
  gatewalk api okhttp3.Response.body     Look up an API in the version that you use

`gatewalk help COMMAND` says more about one command.";

pub fn command() -> clap::Command {
    let command = Cli::command();
    let line = |name| Some(format!("  {name:<12} {}\n", command.find_subcommand(name)?.get_about()?));
    let group = |(heading, names): (&str, &'static str)| {
        format!("{heading}:\n{}", names.split(' ').filter_map(line).collect::<String>())
    };
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{}\nOptions:\n{{options}}\n\n{EXAMPLES}\n",
        GROUPS.map(group).join("\n")
    );
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn each_command_is_in_one_group_and_on_one_line() {
        let mut command = command();
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set()).map(clap::Command::get_name);
        assert_eq!(
            GROUPS.iter().flat_map(|(_, names)| names.split(' ')).sorted().collect_vec(),
            shown.sorted().collect_vec()
        );
        let page = command.render_help().to_string();
        assert_eq!(page.lines().filter(|line| line.len() > 100).collect_vec(), [""; 0]);
    }
}
