# .ci/release writes the homepage, url and sha256 of each release.
class Gatewalk < Formula
  desc "Holds Claude Code and Codex to brainstorm, plan, implement, review and verify"
  homepage "@HOMEPAGE@"
  url "@URL@"
  sha256 "@SHA256@"
  license "MIT"

  depends_on "rust" => :build

  def install
    system "cargo", "install", "--profile=dist", *std_cargo_args
    generate_completions_from_executable(bin/"gatewalk", "completions")
  end

  def caveats
    <<~EOS
      Hooks run a copy of gatewalk. After an upgrade, refresh it and your projects:
        gatewalk update --all
      Before removing the formula, take the hooks out of your projects:
        gatewalk uninstall --machine
    EOS
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/gatewalk --version")

    ENV["GATEWALK_HOME"] = (testpath/"machine").to_s
    project = testpath/"project"
    system "git", "init", "--quiet", project
    system bin/"gatewalk", "-C", project, "init", "--host", "claude", "--yes"
    assert_path_exists project/".claude/skills/gw-plan/SKILL.md"

    # With no spec yet, the hook refuses an edit.
    edit = {
      hook_event_name: "PreToolUse",
      session_id:      "test",
      cwd:             project,
      tool_name:       "Write",
      tool_input:      { file_path: project/"Main.kt", content: "" },
    }
    answer = JSON.parse(pipe_output("#{testpath}/machine/bin/gatewalk hook claude", edit.to_json, 0))
    assert_equal "deny", answer.dig("hookSpecificOutput", "permissionDecision")
    assert_match "gatewalk new", answer.dig("hookSpecificOutput", "permissionDecisionReason")
  end
end
