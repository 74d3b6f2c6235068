downshift_add_test(checks DRIVERS lavapipe8)
# The rest add nothing on a second driver that is worth their time.
add_test(NAME checks.swiftshader
         COMMAND checks_test --driver=swiftshader --gtest_filter=*Field*:Bounds*:*AtOtherSizes)
add_test(NAME checks.system COMMAND checks_test --driver=system CONFIGURATIONS system)
