downshift_add_test(types DRIVERS swiftshader lavapipe8)
