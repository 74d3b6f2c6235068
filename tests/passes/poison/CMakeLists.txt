downshift_add_test(poison DRIVERS swiftshader lavapipe8)
