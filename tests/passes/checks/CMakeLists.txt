downshift_add_test(checks DRIVERS swiftshader lavapipe8)
