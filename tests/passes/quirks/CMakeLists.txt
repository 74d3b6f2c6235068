downshift_add_test(quirks DRIVERS swiftshader lavapipe8)
