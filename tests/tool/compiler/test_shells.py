"""`gtc completion` in the real shells, and `gtc manual` in the real formatter."""
import re

from harness import ToolTest

# Types a line into an interactive zsh, and prints it as completion has left it.
ZSH = r"""zmodload zsh/zpty
zpty z zsh -fi
zpty -w z 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; gtc() print -r -- "GOT""=$*;"'
zpty -w z "$1"$'\t'
zpty -r z got '*GOT=*;*'
print -r -- $got"""


class Shells(ToolTest):
    def test_bash(self):
        self.write("gtc.bash", self.gtc("completion", "bash").stdout)
        for line, offered in [("mon", "monitor"), ("proxy s.gt --fr", "--framing"),
                              ("proxy --framing l", "lines lsp"), ("compile --engine = l", "lazy"),
                              ("completion z", "zsh"), ("check sp", "")]:
            done = self.run_program("bash", "-c", f"""source gtc.bash; COMP_WORDS=(gtc {line})
                COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _gtc; echo "${{COMPREPLY[*]}}" """)
            self.assertEqual(done.stdout.strip(), offered)

    def test_zsh(self):
        self.write("_gtc", self.gtc("completion", "zsh").stdout)
        self.write("spec.gt", "")
        for line, completed in [("mon", "monitor"), ("proxy --framing ls", "proxy --framing lsp"),
                                ("monitor --sil", "monitor --silence"),
                                ("check sp", "check spec.gt")]:
            done = self.run_program("timeout", "30", "zsh", "-fc", ZSH, "zsh", "gtc " + line)
            self.assertIn(f"GOT={completed}", done.stdout)

    def test_the_manual_page_has_every_option(self):
        self.write("gtc.1", self.gtc("manual").stdout)
        done = self.run_program("groff", "-man", "-ww", "-Tascii", "-P-cbou", "gtc.1")
        self.assertEqual(done.stderr, "")
        for command in ("monitor", "proxy", "compile"):
            for option in re.findall(r"^  (?:-\w,)?(--[\w-]+)", self.gtc(command, "--help").stdout,
                                     re.M):
                self.assertIn(option, done.stdout)
