# A stand-in for the part of Homebrew's formula DSL that Formula/gatewalk.rb uses.
# Usage: ruby brew-stand-in.rb install FORMULA PREFIX DOWNLOADS    (DOWNLOADS holds the file that `url` names)
#        ruby brew-stand-in.rb test FORMULA PREFIX

require "digest"
require "json"
require "open3"
require "pathname"
require "tmpdir"

# The assertions of a `test do` block.
module Assertions
  def assert_equal(expected, actual)
    raise "expected #{expected.inspect}, got #{actual.inspect}" if expected != actual
  end

  def assert_match(text, actual)
    raise "expected #{text.inspect} in #{actual.inspect}" unless actual.include?(text)
  end

  def assert_path_exists(path)
    raise "#{path} does not exist" unless path.exist?
  end

  def pipe_output(command, input, code)
    output, status = Open3.capture2(command, stdin_data: input)
    assert_equal code, status.exitstatus
    output
  end

  def shell_output(command, code = 0) = pipe_output(command, "", code)
end

# What a formula inherits.
class Formula
  include Assertions

  COMPLETIONS = {
    "bash" => "etc/bash_completion.d/%s",
    "zsh"  => "share/zsh/site-functions/_%s",
    "fish" => "share/fish/vendor_completions.d/%s.fish",
  }.freeze

  class << self
    def fields = @fields ||= {}

    def test(&block) = fields[:test] = block

    [:desc, :homepage, :url, :sha256, :license, :depends_on].each do |name|
      define_method(name) { |value| fields[name] = value }
    end
  end

  attr_reader :prefix, :testpath

  def initialize(prefix)
    @prefix = Pathname(prefix).expand_path
  end

  def bin = prefix/"bin"

  def version = archive_name[/-(\d.*)\.tar\.gz\z/, 1]

  def std_cargo_args = ["--locked", "--root=#{prefix}", "--path=."]

  # Homebrew builds the profile that the formula names. Here a debug build saves minutes.
  def system(*words)
    Kernel.system(*words.map { |word| word.to_s.sub("--profile=dist", "--debug") }, exception: true)
  end

  def generate_completions_from_executable(program, *words)
    COMPLETIONS.each do |shell, place|
      file = prefix/format(place, program.basename)
      file.dirname.mkpath
      options = { out: file.to_s, exception: true, unsetenv_others: true }
      Kernel.system({ "HOME" => Dir.pwd }, program.to_s, *words, shell, **options)
    end
  end

  def run_install(downloads)
    archive = File.expand_path(archive_name, downloads)
    assert_equal self.class.fields.fetch(:sha256), Digest::SHA256.file(archive).hexdigest
    Dir.mktmpdir do |source|
      system "tar", "-xf", archive, "-C", source, "--strip-components=1"
      Dir.chdir(source) { install }
    end
    puts caveats
  end

  def run_test
    Dir.mktmpdir do |folder|
      @testpath = Pathname(folder).realpath
      ENV["HOME"] = testpath.to_s
      Dir.chdir(testpath) { instance_exec(&self.class.fields.fetch(:test)) }
    end
  end

  private

  def archive_name = File.basename(self.class.fields.fetch(:url))
end

action, file, prefix, *rest = ARGV
load File.expand_path(file)
Gatewalk.new(prefix).public_send("run_#{action}", *rest)
