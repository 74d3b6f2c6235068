downshift_add_test(resize DRIVERS swiftshader lavapipe4 lavapipe8 lavapipe16)
