// LeakSanitizer calls this. Graphviz and Fontconfig keep memory that no call of theirs frees.
// Being in the binary, the list holds however gtc is run.
extern "C" const char* __lsan_default_suppressions() {  // NOLINT: the sanitizer chooses the name
  return "leak:libfontconfig.so\nleak:libgvc.so\n";
}

extern "C" const char* __lsan_default_options() {  // NOLINT: the sanitizer chooses the name
  return "print_suppressions=0";
}
