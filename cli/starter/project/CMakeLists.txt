cmake_minimum_required(VERSION 3.25)
project(StarterModel LANGUAGES CXX)
find_package(Selvage REQUIRED)
selvage_add_program(starter starter.cpp)
