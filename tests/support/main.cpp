#include <boost/test/unit_test.hpp>

int main(int argc, char** argv) {
  boost::unit_test::framework::master_test_suite().p_name.value = "pleat";
  return boost::unit_test::unit_test_main([] { return true; }, argc, argv);
}
