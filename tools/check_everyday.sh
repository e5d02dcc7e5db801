# The part of ./dev check for the tests of everyday words that take long to compile.

part_everyday() {
  configure
  compile tests/pleat-everyday-tests
  "$build/tests/pleat-everyday-tests" --run_test='everyday_*' --report_level=short
}
