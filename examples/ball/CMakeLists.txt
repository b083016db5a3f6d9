cmake_minimum_required(VERSION 3.25)
project(Ball LANGUAGES CXX)
find_package(Selvage 0.1.0 REQUIRED)
selvage_add_program(ball ball.cpp)
